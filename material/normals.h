#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace weft {

// Z of a unit normal, or 0 where X and Y are too long for one.
[[nodiscard]] inline double rebuilt_z(double x, double y) {
  return std::sqrt(std::max(0.0, 1 - x * x - y * y));
}

// The vector that a texel's two or three normal `channels` store. It is not normalised.
[[nodiscard]] inline std::array<double, 3> stored_normal(const float* texel, std::span<const int> channels) {
  const double x = 2.0 * texel[channels[0]] - 1;
  const double y = 2.0 * texel[channels[1]] - 1;
  return {x, y, channels.size() > 2 ? 2.0 * texel[channels[2]] - 1 : rebuilt_z(x, y)};
}

[[nodiscard]] inline bool forms_normal(std::span<const int> channels) {
  return channels.size() == 2 || channels.size() == 3;
}

}  // namespace weft
