// Texels whose channels are fields of a little-endian number, as in BMP and DDS.
#pragma once

#include <vector>

#include "formats/image/image_codec.h"

namespace weft {

enum class FieldCoding : uint8_t {
  unsigned_normalised,
  signed_normalised,  // -1 to 1 is read as 0 to 1.
  floating,           // Of 32 or 16 bits, or of 11 or 10 with no sign.
  shared_exponent,    // Nine bits, scaled by the top five of 32.
};

// A field of no bits is a channel of zeros.
struct BitField {
  int shift = 0;
  int bits = 0;
  FieldCoding coding = FieldCoding::unsigned_normalised;
};

struct TexelLayout {
  int bytes = 0;
  std::vector<BitField> channels;

  // The narrowest that loses nothing.
  [[nodiscard]] SampleType type() const;
  [[nodiscard]] bool has(FieldCoding coding) const;
};

// A mask with a gap in it, or one that reaches past a texel of `texel_bytes`, is a damaged file of `format`.
[[nodiscard]] BitField field_of_mask(uint32_t mask, int texel_bytes, std::string_view format);

// Rows start `pitch` bytes apart. Refuses `rows` if it is short, before it allocates.
[[nodiscard]] Image unpack_texels(FileBytes rows, size_t pitch, const TexelLayout& layout,
                                  const ImageInfo& info);

// Sample `index` of a row whose samples have `bits` each, from the top bit of its first byte down.
[[nodiscard]] inline uint32_t sample_from_top(const std::byte* row, size_t index, int bits) {
  const size_t end = (index + 1) * bits;
  uint64_t window = 0;
  for (size_t i = index * bits / 8; i < (end + 7) / 8; ++i)
    window = window << 8 | static_cast<uint8_t>(row[i]);
  return static_cast<uint32_t>(window >> (-end & 7) & ((uint64_t{1} << bits) - 1));
}

[[nodiscard]] float float_from_half(uint32_t bits);

}  // namespace weft
