// Truevision TGA, versions 1 and 2.
#include <algorithm>
#include <cstring>
#include <vector>

#include "formats/image/colors.h"
#include "formats/image/image_codec.h"
#include "formats/image/orientation.h"

namespace weft {
namespace {

struct TgaHeader {
  explicit TgaHeader(ByteReader& cursor) {
    const uint32_t id_bytes = cursor.byte();
    const uint32_t has_palette = cursor.byte();
    const uint32_t type = cursor.byte();
    first_index = cursor.little(2);
    palette_size = cursor.little(2) * has_palette;
    entry_bits = cursor.byte();
    cursor.take(4);  // Where on a screen it goes.
    const uint32_t width = cursor.little(2);
    const uint32_t height = cursor.little(2);
    texel_bits = cursor.byte();
    const uint32_t descriptor = cursor.byte();
    cursor.take(id_bytes);

    const uint32_t kind = type & ~8U;
    indexed = kind == 1;
    grey = kind == 3;
    run_length_coded = (type & 8) != 0;
    declares_alpha = (descriptor & 15) != 0;
    orientation = {.from_right = (descriptor & 16) != 0, .from_bottom = (descriptor & 32) == 0};
    const uint32_t bits = color_bits();
    if (has_palette > 1 || kind < 1 || kind > 3 || (bits != 15 && (bits % 8 != 0 || bits < 8 || bits > 32)) ||
        (indexed && (palette_size == 0 || (texel_bits != 8 && texel_bits != 16)))) {
      throw_damaged("TGA", "its header describes no known kind of image");
    }
    if (descriptor >> 6 != 0) throw_unsupported("TGA with interleaved rows");
    const int channels = !has_five_bit_colors() ? bits / 8 : bits == 16 && declares_alpha ? 4 : 3;
    info = checked_image_info("TGA", width, height, channels, SampleType::u8);
  }

  [[nodiscard]] uint32_t color_bits() const { return indexed ? entry_bits : texel_bits; }
  [[nodiscard]] bool has_five_bit_colors() const {
    return color_bits() == 15 || (color_bits() == 16 && !grey);
  }

  ImageInfo info;
  uint32_t first_index, palette_size, entry_bits, texel_bits;
  bool indexed, grey, run_length_coded, declares_alpha;
  Orientation orientation;
};

// A packet may run on into the next row. The result grows only as fast as the file gives reason to.
std::vector<std::byte> expand_tga_packets(ByteReader& cursor, size_t texels, size_t texel_bytes) {
  std::vector<std::byte> plain;
  plain.reserve(std::min(texels * texel_bytes, 128 * cursor.rest().size()));
  while (texels > 0) {
    const uint32_t packet = cursor.byte();
    const size_t count = std::min<size_t>((packet & 127) + 1, texels);
    const bool repeats = packet >= 128;
    const FileBytes data = cursor.take((repeats ? 1 : count) * texel_bytes);
    for (size_t i = 0; i < (repeats ? count : 1); ++i) plain.insert(plain.end(), data.begin(), data.end());
    texels -= count;
  }
  return plain;
}

// For texels and palette entries alike.
Image tga_colors(FileBytes stored, int width, int height, const TgaHeader& header) {
  const size_t channels = header.info.channels;
  Image image(width, height, header.info.channels, SampleType::u8);
  const std::span<std::byte> samples = image.bytes();
  if (header.has_five_bit_colors()) {
    // These round down, unlike unpack_texels(), and a material must keep giving the same file.
    for (size_t i = 0; i < stored.size() / 2; ++i) {
      const uint32_t color = little_endian(stored.subspan(2 * i, 2));
      for (size_t c = 0; c < channels; ++c) {
        samples[i * channels + c] =
            static_cast<std::byte>(c < 3 ? (color >> (10 - 5 * c) & 31) * 255 / 31 : (color >> 15) * 255);
      }
    }
    return image;
  }
  std::memcpy(samples.data(), stored.data(), samples.size());
  for (size_t i = 0; channels >= 3 && i < samples.size(); i += channels)
    std::swap(samples[i], samples[i + 2]);
  return image;
}

Image tga_indices(FileBytes stored, const TgaHeader& header) {
  Image indices(header.info.width, header.info.height, 1, SampleType::u16);
  const size_t bytes = header.texel_bits / 8;
  for (size_t i = 0; i < stored.size() / bytes; ++i) {
    const uint32_t index = little_endian(stored.subspan(i * bytes, bytes));
    if (index < header.first_index) throw_damaged("TGA", "it uses a colour from before its palette's first");
    const auto place = static_cast<uint16_t>(index - header.first_index);
    std::memcpy(&indices.bytes()[2 * i], &place, sizeof place);
  }
  return indices;
}

enum class TgaAttributes : uint8_t { none, to_ignore, to_retain, alpha, premultiplied, unstated };

// What version 2's extension area says of the bits beside the colour.
TgaAttributes tga_attributes(FileBytes file) {
  using namespace std::string_view_literals;
  constexpr size_t kFooterBytes = 26;
  constexpr uint64_t kAreaBytes = 495;
  if (file.size() < kFooterBytes || !as_text(file).ends_with("TRUEVISION-XFILE.\0"sv))
    return TgaAttributes::unstated;
  const uint64_t area = little_endian(file.last(kFooterBytes).first(4));
  if (area == 0 || area + kAreaBytes > file.size() || little_endian(file.subspan(area, 2)) < kAreaBytes)
    return TgaAttributes::unstated;
  return std::min(static_cast<TgaAttributes>(file[area + kAreaBytes - 1]), TgaAttributes::unstated);
}

StoredAlpha tga_alpha(TgaAttributes attributes, const TgaHeader& header) {
  if (attributes == TgaAttributes::premultiplied) return StoredAlpha::premultiplied;
  if (attributes == TgaAttributes::to_ignore) return StoredAlpha::padding;
  // Many programs declare a 16-bit texel's spare bit, and leave it clear. Many leave the attributes at zero.
  const bool declared = header.info.channels == 2 || (header.declares_alpha && header.color_bits() == 32);
  return declared || attributes == TgaAttributes::alpha ? StoredAlpha::straight
                                                        : StoredAlpha::perhaps_padding;
}

ImageInfo probe_tga(FileBytes file, std::string_view /*layer*/) {
  ByteReader cursor(file, "TGA");
  return TgaHeader(cursor).info;
}

StoredImage decode_tga(FileBytes file, std::string_view /*layer*/) {
  ByteReader cursor(file, "TGA");
  const TgaHeader header(cursor);
  const ImageInfo& info = header.info;
  const FileBytes palette = cursor.take(header.palette_size * ((header.entry_bits + 7) / 8));
  const size_t count = static_cast<size_t>(info.width) * info.height;
  const size_t texel_bytes = (header.texel_bits + 7) / 8;
  std::vector<std::byte> expanded;
  if (header.run_length_coded) expanded = expand_tga_packets(cursor, count, texel_bytes);
  const FileBytes texels = header.run_length_coded ? expanded : cursor.take(count * texel_bytes);
  Image image = header.indexed ? look_up_palette(tga_indices(texels, header),
                                                 tga_colors(palette, header.palette_size, 1, header), "TGA")
                               : tga_colors(texels, info.width, info.height, header);
  return {upright(std::move(image), header.orientation), tga_alpha(tga_attributes(file), header)};
}

}  // namespace

const ImageCodec kTgaCodec = {probe_tga, decode_tga};

}  // namespace weft
