#include "formats/bcn/block_encoder.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <optional>
#include <utility>

#include "decoder/api/textures.h"
#include "formats/bcn/block_packing.h"
#include "formats/bcn/bptc.h"
#include "formats/bcn/target_region.h"

namespace weft::decoder {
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

void encode_blocks([[maybe_unused]] weft_target target, uint32_t format, const BlockSearch& search,
                   const BlockBatch& batch, EncodedBatch& blocks) {
#if defined(__x86_64__)
  if (target == WEFT_TARGET_AVX512_VNNI) return sixteen_lanes::encode_batch(format, search, batch, blocks);
  if (target == WEFT_TARGET_AVX2) return eight_lanes::encode_batch(format, search, batch, blocks);
#endif
  four_lanes::encode_batch(format, search, batch, blocks);
}

}  // namespace weft::decoder
