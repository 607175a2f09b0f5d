#pragma once

#include <arm_neon.h>

#include "decoder/kernels/kernel.h"

namespace weft::decoder {

// `Products` sums each lane's four byte products, with or without the dot-product extension.
template <class Products>
struct Neon {
  using Vec = int32x4_t;
  using Codes = uint16x8_t;
  static constexpr int kLanes = 4;
  static constexpr int kGroupRows = 4;
  static constexpr Operands kOperands = Operands::signed_bytes;

  static Vec load(const int32_t* from) { return vld1q_s32(from); }
  static void store(int32_t* to, Vec v) { vst1q_s32(to, v); }
  static Vec splat(int32_t value) { return vdupq_n_s32(value); }
  static Vec add(Vec a, Vec b) { return vaddq_s32(a, b); }
  // Unsigned, because compilers treat an overflow of the signed form as undefined.
  static Vec mul(Vec a, Vec b) {
    return vreinterpretq_s32_u32(vmulq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
  }
  static Vec bit_and(Vec a, Vec b) { return vandq_s32(a, b); }
  static Vec bit_xor(Vec a, Vec b) { return veorq_s32(a, b); }
  static Vec shift_right(Vec v, Vec bits) { return vshlq_s32(v, vnegq_s32(bits)); }
  static Codes codes_of(Vec a, Vec b) { return vqmovun_high_s32(vqmovun_s32(a), b); }
  static Vec pack(Vec a, Vec b, Vec c, Vec d) {
    const int8x16_t bytes =
        vqmovn_high_s16(vqmovn_s16(vqmovn_high_s32(vqmovn_s32(a), b)), vqmovn_high_s32(vqmovn_s32(c), d));
    const uint8x16_t order{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    return vreinterpretq_s32_s8(vqtbl1q_s8(bytes, order));
  }
  static Vec dot(Vec sum, Vec bytes, Vec weights) {
    return Products::add(sum, vreinterpretq_s8_s32(bytes), vreinterpretq_s8_s32(weights));
  }
  // NEON has no product of unsigned and signed bytes, so the fields take an offset of 128.
  static Vec blend(Vec shares, Vec fields) {
    const uint8x16_t a = vreinterpretq_u8_s32(shares);
    const uint8x16_t b = vreinterpretq_u8_s32(bit_xor(fields, splat(kByteSigns)));
    const uint16x8_t pairs = vpaddq_u16(vmull_u8(vget_low_u8(a), vget_low_u8(b)), vmull_high_u8(a, b));
    return add(vreinterpretq_s32_u32(vpaddlq_u16(pairs)), splat(-128 * 256));
  }
};

}  // namespace weft::decoder
