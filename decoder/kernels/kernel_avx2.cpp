#include "decoder/kernels/kernel.h"

#if defined(__x86_64__)

#include <immintrin.h>

#include <bit>
#include <utility>

#include "formats/bcn/target_region.h"

WEFT_BEGIN_TARGET("avx2")
#include "decoder/kernels/batch_kernel.h"
#include "decoder/kernels/narrow/narrow_layers.h"

namespace weft::decoder {
namespace {

void run_avx2(const TierNetwork& network, const CellBatch& batch, const CodeSink& sink) {
  BatchKernel<Avx2, NarrowLayers>::run(network, batch, sink);
}

}  // namespace
}  // namespace weft::decoder
WEFT_END_TARGET

weft::decoder::Kernel weft::decoder::avx2_kernel() { return {Avx2::kOperands, run_avx2}; }

#else

weft::decoder::Kernel weft::decoder::avx2_kernel() { return {}; }

#endif
