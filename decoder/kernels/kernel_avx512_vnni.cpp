#include "decoder/kernels/kernel.h"

#if defined(__x86_64__)

// GCC 12 takes the intrinsics' deliberately undefined vectors for uninitialised ones.
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <immintrin.h>

#include "formats/bcn/target_region.h"

WEFT_BEGIN_TARGET("avx512f,avx512bw,avx512vnni")
#include "decoder/kernels/batch_kernel.h"
#include "decoder/kernels/isa_avx512_vnni.h"

namespace weft::decoder {
namespace {

using NativeVnni = Avx512Vnni<struct Native>;

void run_avx512_vnni(const TierNetwork& network, const CellBatch& batch, const CodeSink& sink) {
  BatchKernel<NativeVnni>::run(network, batch, sink);
}

}  // namespace
}  // namespace weft::decoder
WEFT_END_TARGET

weft::decoder::Kernel weft::decoder::avx512_vnni_kernel() { return {NativeVnni::kOperands, run_avx512_vnni}; }

#else

weft::decoder::Kernel weft::decoder::avx512_vnni_kernel() { return {}; }

#endif
