#include "decoder/kernels/kernel.h"

#if defined(__x86_64__)

#include <immintrin.h>

#include "formats/bcn/target_region.h"

WEFT_BEGIN_TARGET("avx2")
#include "decoder/kernels/batch_kernel.h"

namespace weft::decoder {
namespace {

// The byte multiply-add saturates at 16 bits. Fields are small enough for it; activations are not.
struct Avx2 {
  using Vec = __m256i;
  static constexpr int kLanes = 8;
  static constexpr int kVectors = 2;
  static constexpr int kRows = 4;
  static constexpr Operands kOperands = Operands::signed_pairs;
  static constexpr int kFieldRun = 32767 / (2 * 15 * 128);

  static Vec load(const int32_t* from) { return _mm256_loadu_si256(reinterpret_cast<const Vec*>(from)); }
  static void store(int32_t* to, Vec v) { _mm256_storeu_si256(reinterpret_cast<Vec*>(to), v); }
  static Vec splat(int32_t value) { return _mm256_set1_epi32(value); }
  static Vec add(Vec a, Vec b) { return _mm256_add_epi32(a, b); }
  static Vec mul(Vec a, Vec b) { return _mm256_mullo_epi32(a, b); }
  static Vec min(Vec a, Vec b) { return _mm256_min_epi32(a, b); }
  static Vec max(Vec a, Vec b) { return _mm256_max_epi32(a, b); }
  static Vec bit_and(Vec a, Vec b) { return _mm256_and_si256(a, b); }
  static Vec bit_or(Vec a, Vec b) { return _mm256_or_si256(a, b); }
  static Vec bit_xor(Vec a, Vec b) { return _mm256_xor_si256(a, b); }
  static Vec shift_left(Vec v, int bits) { return _mm256_slli_epi32(v, bits); }
  static Vec shift_right(Vec v, int bits) { return _mm256_srai_epi32(v, bits); }
  static Vec dot(Vec sum, Vec activations, Vec weights) {
    return add(sum, _mm256_madd_epi16(activations, weights));
  }
  static Vec dot_fields(Vec run, Vec fields, Vec weights) {
    return _mm256_add_epi16(run, _mm256_maddubs_epi16(fields, weights));
  }
  static Vec end_run(Vec sum, Vec run) { return dot(sum, run, _mm256_set1_epi16(1)); }
  static Vec blend(Vec shares, Vec fields) { return end_run(splat(0), _mm256_maddubs_epi16(shares, fields)); }
};

void run_avx2(const TierNetwork& network, const CellBatch& batch, const CodeSink& sink) {
  BatchKernel<Avx2>::run(network, batch, sink);
}

}  // namespace
}  // namespace weft::decoder
WEFT_END_TARGET

weft::decoder::Kernel weft::decoder::avx2_kernel() {
  return {BatchKernel<Avx2>::kCells, Avx2::kOperands, run_avx2};
}

#else

weft::decoder::Kernel weft::decoder::avx2_kernel() { return {}; }

#endif
