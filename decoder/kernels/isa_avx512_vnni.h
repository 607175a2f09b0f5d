// Included after the intrinsics, so that a test can supply portable versions of them.
#pragma once

#include "decoder/kernels/kernel.h"

namespace weft::decoder {

// `Owner` keeps the real and the portable instantiation apart.
template <class Owner>
struct Avx512Vnni {
  // With the intrinsics' own type, GCC copies every sum twice in every round.
  using Vec = int32_t __attribute__((vector_size(64)));
  using Codes = uint16_t __attribute__((vector_size(64)));
  static constexpr int kLanes = 16;
  static constexpr int kGroupRows = 8;
  static constexpr Operands kOperands = Operands::unsigned_bytes;

  static __m512i raw(Vec v) { return reinterpret_cast<__m512i>(v); }
  static Vec lanes(__m512i v) { return reinterpret_cast<Vec>(v); }

  static Vec load(const int32_t* from) { return lanes(_mm512_loadu_si512(from)); }
  static void store(int32_t* to, Vec v) { _mm512_storeu_si512(to, raw(v)); }
  static Vec splat(int32_t value) { return lanes(_mm512_set1_epi32(value)); }
  static Vec add(Vec a, Vec b) { return lanes(_mm512_add_epi32(raw(a), raw(b))); }
  static Vec mul(Vec a, Vec b) { return lanes(_mm512_mullo_epi32(raw(a), raw(b))); }
  static Vec bit_and(Vec a, Vec b) { return a & b; }
  static Vec bit_xor(Vec a, Vec b) { return a ^ b; }
  static Vec shift_right(Vec v, Vec bits) { return v >> bits; }
  static Codes codes_of(Vec a, Vec b) {
    return reinterpret_cast<Codes>(_mm512_permutexvar_epi64(_mm512_set_epi64(7, 5, 3, 1, 6, 4, 2, 0),
                                                            _mm512_packus_epi32(raw(a), raw(b))));
  }
  static Vec pack(Vec a, Vec b, Vec c, Vec d) {
    const __m512i bytes =
        _mm512_packs_epi16(_mm512_packs_epi32(raw(a), raw(b)), _mm512_packs_epi32(raw(c), raw(d)));
    return lanes(
        _mm512_shuffle_epi8(bytes, _mm512_set4_epi32(0x0F0B0703, 0x0E0A0602, 0x0D090501, 0x0C080400)));
  }
  static Vec dot(Vec sum, Vec bytes, Vec weights) {
    return lanes(_mm512_dpbusd_epi32(raw(sum), raw(bytes), raw(weights)));
  }
  static Vec blend(Vec shares, Vec fields) { return dot(splat(0), shares, fields); }
};

}  // namespace weft::decoder
