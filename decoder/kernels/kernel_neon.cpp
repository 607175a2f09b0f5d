#include "decoder/kernels/kernel.h"

#if defined(__aarch64__)

#include "decoder/kernels/batch_kernel.h"
#include "decoder/kernels/isa_neon.h"

namespace weft::decoder {
namespace {

struct WideningProducts {
  static int32x4_t add(int32x4_t sum, int8x16_t a, int8x16_t b) {
    const int32x4_t low = vpaddlq_s16(vmull_s8(vget_low_s8(a), vget_low_s8(b)));
    return vaddq_s32(sum, vpaddq_s32(low, vpaddlq_s16(vmull_high_s8(a, b))));
  }
};

}  // namespace

Kernel neon_kernel() {
  using Isa = Neon<WideningProducts>;
  return {Isa::kOperands, BatchKernel<Isa>::run};
}

}  // namespace weft::decoder

#else

weft::decoder::Kernel weft::decoder::neon_kernel() { return {}; }

#endif
