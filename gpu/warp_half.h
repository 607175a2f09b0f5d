// 16-bit floats for device code: packing, and the matrix unit's product with FP32 sums.
#ifndef WEFT_GPU_WARP_HALF_H
#define WEFT_GPU_WARP_HALF_H

// Generated code has that header's text just before this one's.
#ifndef WEFT_GPU_WARP_H
#include "gpu/warp.h"
#endif

namespace weft_gpu {

// pack_halves rounds to nearest even, overflows to infinity, and puts `low` in the low 16 bits.
#if defined(WEFT_EMULATED)
#elif defined(__HIP__)
WEFT_DEVICE int pack_halves(float low, float high) {
  return bits_as<int>(Vector<_Float16, 2>{static_cast<_Float16>(low), static_cast<_Float16>(high)});
}
WEFT_DEVICE float low_half(int word) { return bits_as<Vector<_Float16, 2> >(word)[0]; }
WEFT_DEVICE float high_half(int word) { return bits_as<Vector<_Float16, 2> >(word)[1]; }
#else
WEFT_DEVICE int pack_halves(float low, float high) {
  int word;
#if WEFT_MATRIX_UNIT == WEFT_UNIT_SM80
  asm("cvt.rn.f16x2.f32 %0, %2, %1;" : "=r"(word) : "f"(low), "f"(high));
#else
  asm("{.reg .f16 l, h; cvt.rn.f16.f32 l, %1; cvt.rn.f16.f32 h, %2; mov.b32 %0, {l, h};}"
      : "=r"(word)
      : "f"(low), "f"(high));
#endif
  return word;
}
WEFT_DEVICE float low_half(int word) {
  float value;
  asm("{.reg .f16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, l;}" : "=f"(value) : "r"(word));
  return value;
}
WEFT_DEVICE float high_half(int word) {
  float value;
  asm("{.reg .f16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, h;}" : "=f"(value) : "r"(word));
  return value;
}
#endif

// mma_f16(c, a, b) is one instruction: C (M x N, FP32) += A (M x K) * B (K x N), on halves.
// A word holds two consecutive k, low half first; the table gives the first. For lane l,
// g = l / 4, t = l % 4, r = l % 16 and h = l / 16.
//
//   Unit            M x N x K  a[i]: row, k                  b[i]: k, column  c[i]: row, column
//   sm75            16x8x8     g + 8i, 2t                    2t, g            g + 8(i / 2), 2t + i % 2
//   sm80            16x8x16    g + 8(i % 2), 2t + 8(i / 2)   2t + 8i, g       the same
//   gfx90a, gfx942  16x16x16   r, 4h + 2i                    4h + 2i, r       4h + i, r
//   gfx11           16x16x16   r, 2i                         2i, r            2i + h, r
//   gfx12           16x16x16   r, 8h + 2i                    8h + 2i, r       8h + i, r
//
// On gfx11, lanes l and l + 16 must hold the same a and b. AMD numbers gfx12's k in another order, but in
// A and B alike, so the product is the same. gfx90a reads a subnormal half as zero.
// MmaF16's functions are this table.
#if WEFT_MATRIX_UNIT == WEFT_UNIT_SM75 || WEFT_MATRIX_UNIT == WEFT_UNIT_SM80
template <int K>
struct NvidiaHalfLayout : MmaShape<16, 8, K, K / 4, K / 8, 4> {
  static WEFT_DEVICE int a_row(int l, int i) { return l / 4 + 8 * (i % 2); }
  static WEFT_DEVICE int a_k(int l, int i) { return 2 * (l % 4) + 8 * (i / 2); }
  static WEFT_DEVICE int b_k(int l, int i) { return 2 * (l % 4) + 8 * i; }
  static WEFT_DEVICE int b_column(int l) { return l / 4; }
  static WEFT_DEVICE int c_row(int l, int i) { return l / 4 + 8 * (i / 2); }
  static WEFT_DEVICE int c_column(int l, int i) { return 2 * (l % 4) + i % 2; }
};
using MmaF16 = NvidiaHalfLayout<WEFT_MATRIX_UNIT == WEFT_UNIT_SM75 ? 8 : 16>;

// NVIDIA only, and by a whole wave: reads four 8x8 matrices of halves from shared memory. Lane l points at
// row l % 8 of matrix l / 8, which is aligned to 16 bytes. Its word i gets columns 2t and 2t + 1 of row g
// of matrix i, or of that matrix's transpose.
template <bool Transposed>
WEFT_DEVICE void load_matrices(int (&words)[4], const void* row) {
#if defined(WEFT_EMULATED)
  emulated_load_matrices(words, row, Transposed);
#else
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(row));
  if constexpr (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(address)
                 : "memory");
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                 : "r"(address)
                 : "memory");
  }
#endif
}
#elif WEFT_MATRIX_UNIT != WEFT_UNIT_NONE
template <int Words, int Sums>
struct AmdHalfLayout : MmaShape<16, 16, 16, Words, Words, Sums> {
  static WEFT_DEVICE int a_row(int l, int) { return l % 16; }
  static WEFT_DEVICE int a_k(int l, int i) { return (2 * Words * (l / 16) + 2 * i) % 16; }
  static WEFT_DEVICE int b_k(int l, int i) { return a_k(l, i); }
  static WEFT_DEVICE int b_column(int l) { return l % 16; }
  static WEFT_DEVICE int c_row(int l, int i) { return Words == 8 ? 2 * i + l / 16 : Sums * (l / 16) + i; }
  static WEFT_DEVICE int c_column(int l, int) { return l % 16; }
};
#if WEFT_MATRIX_UNIT == WEFT_UNIT_GFX11
using MmaF16 = AmdHalfLayout<8, 8>;
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_GFX12
using MmaF16 = AmdHalfLayout<4, 8>;
#else
using MmaF16 = AmdHalfLayout<2, 4>;
#endif
#endif

#if WEFT_MATRIX_UNIT != WEFT_UNIT_NONE
WEFT_DEVICE void mma_f16(float (&c)[MmaF16::kC], const int (&a)[MmaF16::kA], const int (&b)[MmaF16::kB]) {
#if defined(WEFT_EMULATED)
  emulated_mma(c, a, b);
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_SM75
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
               : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
               : "r"(a[0]), "r"(a[1]), "r"(b[0]));
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_SM80
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
  using Halves = Vector<_Float16, 2 * MmaF16::kA>;
  auto sums = bits_as<Vector<float, MmaF16::kC> >(c);
#if WEFT_MATRIX_UNIT == WEFT_UNIT_GFX11
  sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(bits_as<Halves>(a), bits_as<Halves>(b), sums);
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_GFX12
  sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(bits_as<Halves>(a), bits_as<Halves>(b), sums);
#else
  sums = __builtin_amdgcn_mfma_f32_16x16x16f16(bits_as<Halves>(a), bits_as<Halves>(b), sums, 0, 0, 0);
#endif
  __builtin_memcpy(c, &sums, sizeof(sums));
#endif
}
#endif

}  // namespace weft_gpu

#endif  // WEFT_GPU_WARP_HALF_H
