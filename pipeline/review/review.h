// What a tree's index shows of one material. It is made once, while the source is still in memory.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "material/material.h"

namespace weft {

struct Review {
  double bc7_psnr = 0;             // Of mip 0 as the BC7 set. For a large one, of a sample.
  std::string figures;             // A JSON object, as text, so that a page can hold it unread.
  std::vector<std::byte> picture;  // A ContactSheet, as a PNG file.
};

// `file` was made from `material`, and `mip_psnr` has its quality from mip 0 down.
[[nodiscard]] Review review_material(const Material& material, std::span<const uint8_t> file,
                                     std::span<const double> mip_psnr);

}  // namespace weft
