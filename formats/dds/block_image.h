// Whole images to BCn and back, on all threads.
#pragma once

#include <span>
#include <vector>

#include "formats/bcn/block_encoder.h"
#include "material/image.h"

namespace weft {

// Within reach of the best offline encoders. docs/bcn.md has the figures.
inline constexpr decoder::BlockSearch kThoroughSearch{.bc1 = {8, 2, 3, 0},
                                                      .bc4 = {10, 1, 2, 1},
                                                      .rare_modes = true,
                                                      .partitions = UINT64_MAX,
                                                      .bc7_tries = {1, 3, 1, 3, 2, 2, 1, 3},
                                                      .bc6h_tries = 3,
                                                      .trial = {1, 1, 1, 0},
                                                      .finish = {6, 1, 2, 0}};

// `image` has 1 to 4 channels, for R, G, B and A in turn. Missing ones are 0, and alpha 1. Blocks that
// overhang it repeat its last texels. BC1 makes an 8-bit alpha below `alpha_threshold` transparent.
[[nodiscard]] std::vector<uint8_t> encode_block_image(const Image& image, uint32_t format,
                                                      const decoder::BlockSearch& search = kThoroughSearch,
                                                      int alpha_threshold = 128);

// RGBA: floats from BC6H, else 8 bits. Throws std::invalid_argument if `blocks` has the wrong size.
[[nodiscard]] Image decode_block_image(std::span<const uint8_t> blocks, uint32_t format, int width,
                                       int height, bool is_signed = false);

}  // namespace weft
