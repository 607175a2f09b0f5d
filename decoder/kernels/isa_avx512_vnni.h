// Included after the intrinsics, so that a test can supply portable versions of them.
#pragma once

#include "decoder/kernels/kernel.h"

namespace weft::decoder {

// `Owner` keeps the real and the portable instantiation apart.
template <class Owner>
struct Avx512Vnni {
  using Vec = __m512i;
  static constexpr int kLanes = 16;
  static constexpr int kVectors = 2;
  static constexpr int kRows = 8;
  static constexpr Operands kOperands = Operands::unsigned_bytes;
  static constexpr int kFieldRun = container::kMaxFineFields;

  static Vec load(const int32_t* from) { return _mm512_loadu_si512(from); }
  static void store(int32_t* to, Vec v) { _mm512_storeu_si512(to, v); }
  static Vec splat(int32_t value) { return _mm512_set1_epi32(value); }
  static Vec add(Vec a, Vec b) { return _mm512_add_epi32(a, b); }
  static Vec mul(Vec a, Vec b) { return _mm512_mullo_epi32(a, b); }
  static Vec min(Vec a, Vec b) { return _mm512_min_epi32(a, b); }
  static Vec max(Vec a, Vec b) { return _mm512_max_epi32(a, b); }
  static Vec bit_and(Vec a, Vec b) { return _mm512_and_si512(a, b); }
  static Vec bit_or(Vec a, Vec b) { return _mm512_or_si512(a, b); }
  static Vec bit_xor(Vec a, Vec b) { return _mm512_xor_si512(a, b); }
  static Vec shift_left(Vec v, int bits) { return _mm512_slli_epi32(v, bits); }
  static Vec shift_right(Vec v, int bits) { return _mm512_srai_epi32(v, bits); }
  static Vec dot(Vec sum, Vec activations, Vec weights) {
    return _mm512_dpbusd_epi32(sum, activations, weights);
  }
  static Vec dot_fields(Vec run, Vec fields, Vec weights) { return dot(run, fields, weights); }
  static Vec end_run(Vec sum, Vec run) { return add(sum, run); }
  static Vec blend(Vec shares, Vec fields) { return dot(splat(0), shares, fields); }
};

}  // namespace weft::decoder
