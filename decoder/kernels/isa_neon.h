#pragma once

#include <arm_neon.h>

#include "decoder/kernels/kernel.h"

namespace weft::decoder {

// `Products` sums each lane's four byte products, with or without the dot-product extension.
template <class Products>
struct Neon {
  using Vec = int32x4_t;
  static constexpr int kLanes = 4;
  static constexpr int kVectors = 4;
  static constexpr int kRows = 4;
  static constexpr Operands kOperands = Operands::signed_bytes;
  static constexpr int kFieldRun = container::kMaxFineFields;

  static Vec load(const int32_t* from) { return vld1q_s32(from); }
  static void store(int32_t* to, Vec v) { vst1q_s32(to, v); }
  static Vec splat(int32_t value) { return vdupq_n_s32(value); }
  static Vec add(Vec a, Vec b) { return vaddq_s32(a, b); }
  // Unsigned, because compilers treat an overflow of the signed form as undefined.
  static Vec mul(Vec a, Vec b) {
    return vreinterpretq_s32_u32(vmulq_u32(vreinterpretq_u32_s32(a), vreinterpretq_u32_s32(b)));
  }
  static Vec min(Vec a, Vec b) { return vminq_s32(a, b); }
  static Vec max(Vec a, Vec b) { return vmaxq_s32(a, b); }
  static Vec bit_and(Vec a, Vec b) { return vandq_s32(a, b); }
  static Vec bit_or(Vec a, Vec b) { return vorrq_s32(a, b); }
  static Vec bit_xor(Vec a, Vec b) { return veorq_s32(a, b); }
  static Vec shift_left(Vec v, int bits) { return vshlq_s32(v, splat(bits)); }
  static Vec shift_right(Vec v, int bits) { return vshlq_s32(v, splat(-bits)); }
  static Vec dot(Vec sum, Vec activations, Vec weights) {
    return Products::add(sum, vreinterpretq_s8_s32(activations), vreinterpretq_s8_s32(weights));
  }
  static Vec dot_fields(Vec run, Vec fields, Vec weights) { return dot(run, fields, weights); }
  static Vec end_run(Vec sum, Vec run) { return add(sum, run); }
  // NEON has no product of unsigned and signed bytes, so the fields take an offset of 128.
  static Vec blend(Vec shares, Vec fields) {
    const uint8x16_t a = vreinterpretq_u8_s32(shares);
    const uint8x16_t b = vreinterpretq_u8_s32(bit_xor(fields, splat(kByteSigns)));
    const uint16x8_t pairs = vpaddq_u16(vmull_u8(vget_low_u8(a), vget_low_u8(b)), vmull_high_u8(a, b));
    return add(vreinterpretq_s32_u32(vpaddlq_u16(pairs)), splat(-128 * 256));
  }
};

}  // namespace weft::decoder
