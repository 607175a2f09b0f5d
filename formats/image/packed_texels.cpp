#include "formats/image/packed_texels.h"

#include <Imath/half.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace weft {
namespace {

uint32_t field_value(const std::byte* texel, const BitField& field) {
  uint64_t window = 0;
  for (int i = (field.shift + field.bits + 7) / 8; i-- > field.shift / 8;)
    window = window << 8 | static_cast<uint8_t>(texel[i]);
  return static_cast<uint32_t>(window >> field.shift % 8 & ((uint64_t{1} << field.bits) - 1));
}

// A signed code's distance from -1, and that of +1. The two lowest codes both mean -1.
std::pair<uint64_t, uint64_t> signed_share(uint32_t code, int bits) {
  const uint64_t half = uint64_t{1} << (bits - 1);
  return {std::max<uint64_t>(code ^ half, 1) - 1, std::max<uint64_t>(2 * half - 2, 1)};
}

template <class Sample>
Sample field_sample(const std::byte* texel, const BitField& field) {
  constexpr int kBits = 8 * sizeof(Sample);
  const uint32_t code = field_value(texel, field);
  if (field.coding == FieldCoding::signed_normalised) {
    const auto [share, whole] = signed_share(code, field.bits);
    return static_cast<Sample>((share * std::numeric_limits<Sample>::max() + whole / 2) / whole);
  }
  // A short code repeats to fill the sample.
  uint32_t wide = code << (kBits - field.bits);
  for (int filled = field.bits; filled < kBits; filled *= 2) wide |= wide >> filled;
  return static_cast<Sample>(wide);
}

template <>
float field_sample<float>(const std::byte* texel, const BitField& field) {
  const uint32_t code = field_value(texel, field);
  if (field.coding == FieldCoding::floating) {
    if (field.bits == 32) return std::bit_cast<float>(code);
    return float_from_half(field.bits == 16 ? code : code << (15 - field.bits));
  }
  if (field.coding == FieldCoding::shared_exponent)
    return std::ldexp(static_cast<float>(code), static_cast<int>(field_value(texel, {27, 5})) - 24);
  const auto [share, whole] = field.coding == FieldCoding::signed_normalised
                                  ? signed_share(code, field.bits)
                                  : std::pair<uint64_t, uint64_t>(code, (uint64_t{1} << field.bits) - 1);
  return static_cast<float>(static_cast<double>(share) / static_cast<double>(whole));
}

template <class Sample>
void unpack_row(const std::byte* from, const TexelLayout& layout, int width, std::byte* to) {
  constexpr FieldCoding kAsHeld =
      std::is_same_v<Sample, float> ? FieldCoding::floating : FieldCoding::unsigned_normalised;
  const size_t from_step = layout.bytes;
  const size_t to_step = layout.channels.size() * sizeof(Sample);
  for (const BitField field : layout.channels) {
    if (field.coding == kAsHeld && field.bits == 8 * sizeof(Sample) && field.shift % 8 == 0) {
      for (int x = 0; x < width; ++x)
        std::memcpy(to + x * to_step, from + x * from_step + field.shift / 8, sizeof(Sample));
    } else if (field.bits > 0) {
      for (int x = 0; x < width; ++x) {
        const auto sample = field_sample<Sample>(from + x * from_step, field);
        std::memcpy(to + x * to_step, &sample, sizeof sample);
      }
    }
    to += sizeof(Sample);
  }
}

}  // namespace

SampleType TexelLayout::type() const {
  const int bits = std::ranges::max(channels, {}, &BitField::bits).bits;
  if (bits > 16 || has(FieldCoding::floating) || has(FieldCoding::shared_exponent)) return SampleType::f32;
  return bits > 8 ? SampleType::u16 : SampleType::u8;
}

bool TexelLayout::has(FieldCoding coding) const {
  return std::ranges::count(channels, coding, &BitField::coding) > 0;
}

BitField field_of_mask(uint32_t mask, int texel_bytes, std::string_view format) {
  if (mask == 0) return {};
  const BitField field{std::countr_zero(mask), std::popcount(mask)};
  if (std::countr_one(mask >> field.shift) != field.bits || field.shift + field.bits > 8 * texel_bytes) {
    throw_damaged(format, fmt::format("its channel mask {:#x} is no run of bits in a texel of {}", mask,
                                      8 * texel_bytes));
  }
  return field;
}

Image unpack_texels(FileBytes rows, size_t pitch, const TexelLayout& layout, const ImageInfo& info) {
  if (rows.size() < pitch * (info.height - 1) + static_cast<size_t>(info.width) * layout.bytes)
    throw_truncated(info.format);
  Image image(info.width, info.height, static_cast<int>(layout.channels.size()), layout.type());
  const auto unpack = image.type() == SampleType::u8    ? unpack_row<uint8_t>
                      : image.type() == SampleType::u16 ? unpack_row<uint16_t>
                                                        : unpack_row<float>;
  const size_t row_bytes = image.row_samples() * sample_bytes(image.type());
  for (int y = 0; y < info.height; ++y)
    unpack(&rows[y * pitch], layout, info.width, &image.bytes()[y * row_bytes]);
  return image;
}

float float_from_half(uint32_t bits) { return imath_half_to_float(static_cast<uint16_t>(bits)); }

}  // namespace weft
