// What the search chose for a block, as the block's bits.
#pragma once

#include "formats/bcn/block_encoder.h"

namespace weft::bcn {

// Two endpoints, and the texels that lie between them.
struct Segment {
  std::array<std::array<uint16_t, 4>, 2> ends;  // [end][channel], with any parity bit.
  uint64_t indices;  // Four bits a texel, counting up from the first end. 0 for another segment's texels.
};

struct BlockChoice {
  int mode;                         // BC7's number, or a place in kBc6hModes.
  int variant;                      // The partition, or else the rotation plus 4 times the index selector.
  std::array<Segment, 3> segments;  // The subsets, or else colour and then alpha.
};

// `levels` is 4, or 3. With 3, index 3 is transparent.
[[nodiscard]] uint64_t pack_bc1(const Segment& segment, int levels);
// `levels` is 8, or 6. With 6, index 6 is 0 and index 7 is 255.
[[nodiscard]] uint64_t pack_bc4(const Segment& segment, int levels);
// The endpoints' differences must fit the mode.
[[nodiscard]] Block pack_bc6h(BlockChoice& choice);
[[nodiscard]] Block pack_bc7(BlockChoice& choice);

}  // namespace weft::bcn
