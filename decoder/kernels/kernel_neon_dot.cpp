#include "decoder/kernels/kernel.h"

// Before version 16, Clang declares the dot product only if the whole build has it.
#if defined(__aarch64__) && (!defined(__clang__) || __clang_major__ >= 16 || defined(__ARM_FEATURE_DOTPROD))

#include <arm_neon.h>

#include "formats/bcn/target_region.h"

#if defined(__clang__)
WEFT_BEGIN_TARGET("dotprod")
#else
WEFT_BEGIN_TARGET("arch=armv8.2-a+dotprod")
#endif
#include "decoder/kernels/batch_kernel.h"
#include "decoder/kernels/isa_neon.h"

namespace weft::decoder {
namespace {

struct DotProducts {
  static int32x4_t add(int32x4_t sum, int8x16_t a, int8x16_t b) { return vdotq_s32(sum, a, b); }
};
using NeonDot = Neon<DotProducts>;

void run_neon_dot(const TierNetwork& network, const CellBatch& batch, const CodeSink& sink) {
  BatchKernel<NeonDot>::run(network, batch, sink);
}

}  // namespace
}  // namespace weft::decoder
WEFT_END_TARGET

weft::decoder::Kernel weft::decoder::neon_dot_kernel() { return {NeonDot::kOperands, run_neon_dot}; }

#else

weft::decoder::Kernel weft::decoder::neon_dot_kernel() { return {}; }

#endif
