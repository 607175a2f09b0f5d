// Whole images to BCn and back, on all threads.
#pragma once

#include <span>
#include <vector>

#include "formats/bcn/block_encoder.h"
#include "material/image.h"

namespace weft {

// `image` has 1 to 4 channels, for R, G, B and A in turn. Missing ones are 0, and alpha 1. Blocks that
// overhang it repeat its last texels. BC1 makes an 8-bit alpha below `alpha_threshold` transparent.
[[nodiscard]] std::vector<uint8_t> encode_block_image(const Image& image, uint32_t format,
                                                      const bcn::BlockSearch& search = bcn::kThoroughSearch,
                                                      int alpha_threshold = 128);

// RGBA: floats from BC6H, else 8 bits. Throws std::invalid_argument if `blocks` has the wrong size.
[[nodiscard]] Image decode_block_image(std::span<const uint8_t> blocks, uint32_t format, int width,
                                       int height, bool is_signed = false);

}  // namespace weft
