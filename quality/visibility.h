#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "material/material.h"

namespace weft::encoder {

// Which texels of one mip can be seen, for a material that discards hidden ones. A texel beside a
// visible one counts as visible, because filtering blends it in.
class Visibility {
 public:
  Visibility(const Material& material, int mip);

  // For each texel, whether a channel's value matters there. Empty if it does at all, as opacity's always
  // does.
  [[nodiscard]] std::span<const uint8_t> mask(Role role) const {
    return role == Role::opacity ? std::span<const uint8_t>() : visible_;
  }
  [[nodiscard]] bool matters(Role role, int x, int y) const {
    return mask(role).empty() || visible_[static_cast<size_t>(y) * width_ + x] != 0;
  }
  [[nodiscard]] bool hides_everything() const {
    return !visible_.empty() && std::find(visible_.begin(), visible_.end(), 1) == visible_.end();
  }

 private:
  int width_;
  std::vector<uint8_t> visible_;
};

}  // namespace weft::encoder
