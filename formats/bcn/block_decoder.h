// BCn blocks back to texels. Any bytes are a valid block.
#pragma once

#include <array>
#include <cstdint>

namespace weft::bcn {

// RGBA for each texel, row by row. 8-bit values, or for BC6H the bits of half floats.
using BlockTexels = std::array<std::array<uint16_t, 4>, 16>;

// `format` is the n of BCn, from 1 to 7. Signed BC4 and BC5 give -1 to 1 as 0 to 255.
[[nodiscard]] BlockTexels decode_block(uint32_t format, bool is_signed, const uint8_t* block);

}  // namespace weft::bcn
