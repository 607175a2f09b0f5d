// From triangles to the texels that they sample. Each mask has a byte a texel, which is 1 or 0.
#pragma once

#include <vector>

#include "import/gltf/mapping.h"

namespace weft {

// In texels of each mip. Sixteen anisotropic taps reach 7.5 texels from a pixel's centre, and bilinear
// filtering adds a half. Eight taps reach as far just before trilinear filtering lets go of a mip.
inline constexpr int kFilterMargin = 8;

// The texels of mip 0 that a triangle touches, however slightly. An engine may wrap as the samplers say or
// as the material does, so both count.
[[nodiscard]] std::vector<uint8_t> touched_texels(const Mapping& mapping, const Material& material);

// For Material::mapped: each mip's touched texels, and the margin around them.
[[nodiscard]] std::vector<std::vector<uint8_t>> mapped_texels(const Mapping& mapping,
                                                              const Material& material);

// Of mip 0's texels, from 0 to 1.
[[nodiscard]] double unmapped_share(const Material& material);

}  // namespace weft
