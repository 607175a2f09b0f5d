// A format is the n of its name, BCn.
#pragma once

#include <cstdint>

namespace weft::bcn {

inline constexpr uint32_t kBc1 = 1;
inline constexpr uint32_t kBc3 = 3;
inline constexpr uint32_t kBc4 = 4;
inline constexpr uint32_t kBc5 = 5;
inline constexpr uint32_t kBc6h = 6;
inline constexpr uint32_t kBc7 = 7;

// How many of R, G, B and A the format holds.
[[nodiscard]] constexpr int format_channels(uint32_t format) {
  return format == kBc4 ? 1 : format == kBc5 ? 2 : format == kBc6h ? 3 : 4;
}

}  // namespace weft::bcn
