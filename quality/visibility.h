#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "material/material.h"

namespace weft::encoder {

// Which texels of one mip can be seen, for a material that discards hidden or unmapped ones. A texel beside
// one that opacity shows counts as visible, because filtering blends it in.
class Visibility {
 public:
  // The material must outlive this.
  Visibility(const Material& material, int mip);

  // For each texel, whether a channel's value matters there. Empty if it does at all. Opacity does not
  // hide itself.
  [[nodiscard]] std::span<const uint8_t> mask(Role role) const {
    return role == Role::opacity || visible_.empty() ? mapped_ : visible_;
  }
  [[nodiscard]] bool matters(Role role, int x, int y) const {
    const std::span<const uint8_t> texels = mask(role);
    return texels.empty() || texels[static_cast<size_t>(y) * width_ + x] != 0;
  }
  [[nodiscard]] bool hides_everything() const {
    return !visible_.empty() && std::find(visible_.begin(), visible_.end(), 1) == visible_.end();
  }

 private:
  int width_;
  std::span<const uint8_t> mapped_;
  std::vector<uint8_t> visible_;  // Of those that are mapped. Empty unless opacity hides texels.
};

}  // namespace weft::encoder
