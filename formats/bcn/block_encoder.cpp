#include "formats/bcn/block_encoder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <utility>

#include "formats/bcn/block_packing.h"
#include "formats/bcn/bptc.h"
#include "formats/bcn/target_region.h"
#include "formats/bcn/unroll.h"

namespace weft::bcn {
namespace {

// SSE2 or NEON, which every 64-bit processor has.
namespace four_lanes {
constexpr int kLanes = 4;
#include "formats/bcn/search/encode_batch.h"
}  // namespace four_lanes

#if defined(__x86_64__)
WEFT_BEGIN_TARGET("avx2")
namespace eight_lanes {
constexpr int kLanes = 8;
#include "formats/bcn/search/encode_batch.h"
}  // namespace eight_lanes
WEFT_END_TARGET

WEFT_BEGIN_TARGET("avx512f,avx512bw")
namespace sixteen_lanes {
constexpr int kLanes = 16;
#include "formats/bcn/search/encode_batch.h"
}  // namespace sixteen_lanes
WEFT_END_TARGET
#endif

}  // namespace

Lanes widest_lanes() {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512bw")) return Lanes::sixteen;
  if (__builtin_cpu_supports("avx2")) return Lanes::eight;
#endif
  return Lanes::four;
}

void encode_blocks([[maybe_unused]] Lanes lanes, uint32_t format, const BlockSearch& search,
                   const BlockBatch& batch, EncodedBatch& blocks) {
#if defined(__x86_64__)
  if (lanes == Lanes::sixteen) return sixteen_lanes::encode_batch(format, search, batch, blocks);
  if (lanes == Lanes::eight) return eight_lanes::encode_batch(format, search, batch, blocks);
#endif
  four_lanes::encode_batch(format, search, batch, blocks);
}

}  // namespace weft::bcn
