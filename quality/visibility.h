#pragma once

#include <optional>
#include <vector>

#include "material/material.h"

namespace weft::encoder {

// Which texels of one mip can be seen, for a material that discards hidden ones. A texel beside a
// visible one counts as visible, because filtering blends it in.
class Visibility {
 public:
  Visibility(const Material& material, int mip);

  // Whether the channel's value matters at the texel. Opacity always does.
  [[nodiscard]] bool matters(Role role, int x, int y) const {
    return visible_.empty() || role == Role::opacity || visible_[static_cast<size_t>(y) * width_ + x];
  }
  [[nodiscard]] bool hides_everything() const {
    return !visible_.empty() && std::find(visible_.begin(), visible_.end(), true) == visible_.end();
  }

 private:
  int width_;
  std::vector<bool> visible_;
};

}  // namespace weft::encoder
