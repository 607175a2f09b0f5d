// The BCn encoders: fast ones for transcoding, and a thorough search.
#pragma once

#include <array>
#include <cstdint>

#include "formats/bcn/formats.h"

namespace weft::bcn {

inline constexpr int kBlockTexels = 16;
inline constexpr int kBatchBlocks = 16;

// Blocks that are encoded together, one in each vector lane. No block affects another.
struct BlockBatch {
  // [channel][texel][block]. 8-bit values, or for BC6H the results of to_unsigned_half().
  std::array<std::array<std::array<uint16_t, kBatchBlocks>, kBlockTexels>, 4> samples{};
  int count = 0;
  int alpha_threshold = 128;  // BC1 makes less than this transparent.
};

using Block = std::array<uint8_t, 16>;  // BC1 and BC4 use half of it.
using EncodedBatch = std::array<Block, kBatchBlocks>;

// How hard to look for the two endpoints of a set of texels.
struct LineSearch {
  int starts = 1;   // First guesses at the texels' indices, up to 10.
  int rounds = 1;   // Of solving for the endpoints, then choosing indices.
  int choices = 1;  // Roundings of each endpoint.
  int polish = 0;   // Rounds of moving the endpoints by single steps.
};

struct BlockSearch {
  bool fast = false;  // The 8-bit formats take their fast encoders, and the rest of this concerns only BC6H.
  LineSearch bc1{};
  LineSearch bc4{};
  bool rare_modes = false;         // More of BC6H's modes.
  uint64_t partitions = 0;         // A bit for each one to rank.
  std::array<int, 8> bc7_tries{};  // For each mode, how many of its best partitions or rotations to fit.
  int bc6h_tries = 0;              // Likewise.
  LineSearch trial;                // For those fits,
  LineSearch finish{0, 0, 0, 0};   // and for each mode's best, unless it has no starts.
};

// Its partitions are the six straight cuts, and two slanted ones.
inline constexpr BlockSearch kFastSearch{
    .fast = true, .partitions = 0xE40F, .bc6h_tries = 1, .trial = {1, 1, 1, 0}};

// Within reach of the best offline encoders. docs/bcn.md has the figures.
inline constexpr BlockSearch kThoroughSearch{.bc1 = {8, 2, 3, 0},
                                             .bc4 = {10, 1, 2, 1},
                                             .rare_modes = true,
                                             .partitions = UINT64_MAX,
                                             .bc7_tries = {1, 3, 1, 3, 2, 2, 1, 3},
                                             .bc6h_tries = 3,
                                             .trial = {1, 1, 1, 0},
                                             .finish = {6, 1, 2, 0}};

// How many blocks a vector holds. On x86, eight need AVX2 and sixteen AVX-512 BW. Elsewhere all mean four.
enum class Lanes { four, eight, sixteen };
[[nodiscard]] Lanes widest_lanes();

// The processor must have `lanes`. Every width gives the same blocks.
void encode_blocks(Lanes lanes, uint32_t format, const BlockSearch& search, const BlockBatch& batch,
                   EncodedBatch& blocks);

}  // namespace weft::bcn
