// Included after the intrinsics, so that a test can supply portable versions of them.
#pragma once

#include "decoder/kernels/kernel.h"

namespace weft::decoder {

// `Owner` keeps the real and the portable instantiation apart.
template <class Owner>
struct Avx512Vnni {
  using Vec = __m512i;
  using Codes = uint16_t __attribute__((vector_size(64)));
  static constexpr int kLanes = 16;
  static constexpr int kGroupRows = 8;
  static constexpr Operands kOperands = Operands::unsigned_bytes;

  static Vec load(const int32_t* from) { return _mm512_loadu_si512(from); }
  static void store(int32_t* to, Vec v) { _mm512_storeu_si512(to, v); }
  static Vec splat(int32_t value) { return _mm512_set1_epi32(value); }
  static Vec add(Vec a, Vec b) { return _mm512_add_epi32(a, b); }
  static Vec mul(Vec a, Vec b) { return _mm512_mullo_epi32(a, b); }
  static Vec min(Vec a, Vec b) { return _mm512_min_epi32(a, b); }
  static Vec max(Vec a, Vec b) { return _mm512_max_epi32(a, b); }
  static Vec bit_and(Vec a, Vec b) { return _mm512_and_si512(a, b); }
  static Vec bit_xor(Vec a, Vec b) { return _mm512_xor_si512(a, b); }
  static Vec shift_right(Vec v, Vec bits) { return _mm512_srav_epi32(v, bits); }
  static Codes codes_of(Vec a, Vec b) {
    return reinterpret_cast<Codes>(
        _mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0), _mm512_packus_epi32(a, b)));
  }
  static Vec pack(Vec a, Vec b, Vec c, Vec d) {
    return _mm512_shuffle_epi8(_mm512_packs_epi16(_mm512_packs_epi32(a, b), _mm512_packs_epi32(c, d)),
                               _mm512_set4_epi32(0x0F0B0703, 0x0E0A0602, 0x0D090501, 0x0C080400));
  }
  static Vec dot(Vec sum, Vec bytes, Vec weights) { return _mm512_dpbusd_epi32(sum, bytes, weights); }
  static Vec blend(Vec shares, Vec fields) { return dot(splat(0), shares, fields); }
};

}  // namespace weft::decoder
