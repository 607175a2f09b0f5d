// The values that BC6H holds.
#pragma once

#include <bit>
#include <cstdint>

namespace weft::bcn {

using FourFloats = float __attribute__((vector_size(16)));
using FourInts = int32_t __attribute__((vector_size(16)));

// NaN gives 0.
inline FourFloats from_zero_to(float top, FourFloats values) {
  values = values > 0 ? values : FourFloats{};
  return values < top ? values : FourFloats{} + top;
}

// The bits of the nearest finite half floats that are not negative.
inline FourInts half_bits(FourFloats values) {
  constexpr float kLeastNormal = 0x1p-14F;
  values = from_zero_to(65504, values);
  // Adding the least normal half lines a smaller one's bits up with the float's.
  const FourInts small = values < kLeastNormal;
  const auto bits = std::bit_cast<FourInts>(small ? values + kLeastNormal : values);
  return ((bits + 0x1000) >> 13) - (112 << 10) - (small & 1 << 10);
}

[[nodiscard]] inline uint16_t to_unsigned_half(float value) {
  return static_cast<uint16_t>(half_bits(FourFloats{value})[0]);
}

[[nodiscard]] inline float from_half(uint16_t bits) {
  // Read as a float, a half's bits are too small by this factor. BC6H holds no infinity.
  const float size = std::bit_cast<float>(static_cast<uint32_t>(bits & 0x7FFF) << 13) * 0x1p112F;
  return (bits & 0x8000) != 0 ? -size : size;
}

}  // namespace weft::bcn
