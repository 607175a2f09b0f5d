// How far a decoded image is from its reference. The two have the same size and channels, or these
// throw std::invalid_argument; their sample types may differ. No result depends on the thread count.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "material/material.h"

namespace weft {

inline constexpr double kMaxPsnr = 100;

// For each channel, of stored values on a 0 to 1 scale.
[[nodiscard]] std::vector<double> mean_squared_errors(const Image& reference, const Image& decoded);

// In dB, and at most kMaxPsnr.
[[nodiscard]] double psnr(double mean_squared_error);

// The vectors need not be of unit length.
[[nodiscard]] double degrees_between(const std::array<double, 3>& a, const std::array<double, 3>& b);

struct AngularError {
  double mean_degrees = 0;
  double worst_degrees = 0;
};

// A byte a texel, which is 0 for those that do not count. If it is empty, all do.
using TexelMask = std::span<const uint8_t>;

// Nothing if the map holds no normal.
[[nodiscard]] std::optional<AngularError> angular_error(const Map& map, const Image& decoded, int mip = 0,
                                                        TexelMask mask = {});

// The share of texels, 0 to 1, that change side of the cutoff.
[[nodiscard]] double flipped_share(const Image& reference, const Image& decoded, int channel, float cutoff,
                                   TexelMask mask = {});
// The same at the map's own cutoff. Nothing if it is not a cut-out.
[[nodiscard]] std::optional<double> flipped_share(const Map& map, const Image& decoded, int mip = 0,
                                                  TexelMask mask = {});

}  // namespace weft
