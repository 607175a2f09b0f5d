// Quality, always from decoding a written file.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "material/material.h"

namespace weft::encoder {

// PSNR is of stored values on a 0 to 1 scale, at the source's precision, with squared error pooled
// over the channels that are not constant in mip 0. Texels that the material discards do not count.
struct MipQuality {
  double psnr = 0;
  std::vector<double> map_psnr;
};

[[nodiscard]] MipQuality measure_mip(const Material& material, std::span<const uint8_t> file, int mip);

}  // namespace weft::encoder
