// PNG, TGA and Radiance HDR through stb_image. It takes a short or altered file for a good one, and
// can loop for ever on one, so each file's structure is walked before stb_image sees it.
#include <fmt/core.h>
#include <stb_image.h>
#include <zlib.h>

#include <climits>
#include <cstring>
#include <memory>
#include <sstream>

#include "formats/image/image_codec.h"
#include "material/channels.h"

namespace weft {
namespace {

// Reads forward through a file, and refuses it if it ends too soon.
class Cursor {
 public:
  Cursor(Bytes file, std::string_view format) : rest_(file), format_(format) {}

  Bytes take(uint64_t count) {
    if (count > rest_.size()) throw_truncated(format_);
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  uint32_t byte() { return little_endian(take(1)); }
  std::string_view line() {
    const size_t length = as_text(rest_).find('\n');
    if (length == std::string_view::npos) throw_truncated(format_);
    return as_text(take(length + 1).first(length));
  }

 private:
  Bytes rest_;
  std::string_view format_;
};

Image decode_with_stb(Bytes file, const ImageInfo& info) {
  const uint64_t bytes = (uint64_t{4} * sample_bytes(info.type) * info.width + 1) * info.height;
  if (file.size() > INT_MAX || bytes > INT_MAX) throw UnsupportedImage(info.format + " of this size");
  const auto* data = reinterpret_cast<const stbi_uc*>(file.data());
  const int size = static_cast<int>(file.size());
  int width = 0;
  int height = 0;
  int channels = 0;
  std::unique_ptr<void, decltype(&stbi_image_free)> texels(nullptr, stbi_image_free);
  if (info.type == SampleType::u8) {
    texels.reset(stbi_load_from_memory(data, size, &width, &height, &channels, 0));
  } else if (info.type == SampleType::u16) {
    texels.reset(stbi_load_16_from_memory(data, size, &width, &height, &channels, 0));
  } else {
    texels.reset(stbi_loadf_from_memory(data, size, &width, &height, &channels, 0));
  }
  if (!texels)
    throw_damaged(info.format, stbi_failure_reason() != nullptr ? stbi_failure_reason() : "bad data");
  if (width != info.width || height != info.height) throw_damaged(info.format, "its header is ambiguous");
  Image image(width, height, channels, info.type);
  std::memcpy(image.bytes().data(), texels.get(), image.bytes().size());
  return image;
}

constexpr size_t kPngSignatureBytes = 8;

bool has_transparency_chunk(Bytes file) {
  Cursor cursor(file, "PNG");
  cursor.take(kPngSignatureBytes);
  while (true) {
    const uint64_t size = big_endian(cursor.take(4));
    const std::string_view type = as_text(cursor.take(4));
    if (type == "tRNS" || type == "IDAT") return type == "tRNS";
    cursor.take(size + 4);
  }
}

ImageInfo probe_png(Bytes file, std::string_view format) {
  const Bytes header = Cursor(file, format).take(26);
  if (as_text(header.subspan(12, 4)) != "IHDR") throw_damaged(format, "it does not start with its header");
  const uint32_t color_type = big_endian(header.subspan(25, 1));
  const int channels = (color_type & 2) != 0 ? 3 : 1;
  ImageInfo info =
      checked_image_info(format, big_endian(header.subspan(16, 4)), big_endian(header.subspan(20, 4)),
                         channels, header[24] == std::byte{16} ? SampleType::u16 : SampleType::u8);
  if ((color_type & 4) != 0 || has_transparency_chunk(file)) ++info.channels;
  return info;
}

Image decode_png(Bytes file, const ImageInfo& info) {
  Cursor cursor(file, info.format);
  cursor.take(kPngSignatureBytes);
  uint64_t compressed_bits = 0;
  for (std::string_view type; type != "IEND";) {
    const Bytes chunk = cursor.take(uint64_t{big_endian(cursor.take(4))} + 4);
    const uint32_t checksum = big_endian(cursor.take(4));
    type = as_text(chunk.first(4));
    const bool holds_texels = type == "IHDR" || type == "PLTE" || type == "IDAT" || type == "tRNS";
    if (holds_texels && crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size()) != checksum) {
      throw_damaged(info.format, fmt::format("the checksum of its {} chunk is wrong", type));
    }
    if (type == "IDAT") compressed_bits += 8 * chunk.size();
  }
  constexpr uint64_t kBestDeflateRatio = 1032;
  if (compressed_bits * kBestDeflateRatio < uint64_t{1} * info.width * info.height)
    throw_truncated(info.format);
  // stb_image inflates all the data, however little the image needs.
  const uint64_t most_bits = 2 * (uint64_t{64} * info.width + 16) * info.height + (1 << 19);
  if (compressed_bits > most_bits) throw_damaged(info.format, "it holds far more data than its size can use");
  return decode_with_stb(file, info);
}

struct TgaHeader {
  static constexpr size_t kBytes = 18;

  explicit TgaHeader(Bytes file) : bytes(Cursor(file, "TGA").take(kBytes)) {}

  [[nodiscard]] uint32_t field(size_t offset, size_t size = 1) const {
    return little_endian(bytes.subspan(offset, size));
  }
  [[nodiscard]] bool has_palette() const { return field(1) == 1; }
  [[nodiscard]] uint32_t kind() const { return field(2) & ~8U; }  // 1 palette, 2 colour, 3 grey.
  [[nodiscard]] bool run_length_coded() const { return (field(2) & 8) != 0; }
  [[nodiscard]] uint32_t first_palette_index() const { return field(3, 2); }
  [[nodiscard]] uint32_t bytes_before_texels() const {
    return kBytes + field(0) + (has_palette() ? field(5, 2) * ((field(7) + 7) / 8) : 0);
  }
  [[nodiscard]] uint32_t texel_bytes() const { return (field(16) + 7) / 8; }
  [[nodiscard]] uint32_t color_bits() const { return kind() == 1 ? field(7) : field(16); }
  [[nodiscard]] bool declares_alpha() const { return (field(17) & 15) != 0; }
  [[nodiscard]] bool right_to_left() const { return (field(17) & 16) != 0; }

  Bytes bytes;
};

ImageInfo probe_tga(Bytes file, std::string_view format) {
  const TgaHeader header(file);
  if (header.field(1) > 1 || header.kind() < 1 || header.kind() > 3 || header.texel_bytes() < 1 ||
      header.texel_bytes() > 4 || (header.kind() == 1 && header.field(5, 2) == 0)) {
    throw_damaged(format, "its header describes no known kind of image");
  }
  if (header.has_palette() && (header.kind() != 1 || header.first_palette_index() != 0)) {
    throw UnsupportedImage("TGA with an unused or offset palette");
  }
  const int color_channels = header.color_bits() == 32 ? 4 : 3;
  const int channels = header.kind() == 3 ? static_cast<int>(header.texel_bytes()) : color_channels;
  return checked_image_info(format, header.field(12, 2), header.field(14, 2), channels, SampleType::u8);
}

Image decode_tga(Bytes file, const ImageInfo& info) {
  const TgaHeader header(file);
  Cursor cursor(file, info.format);
  cursor.take(header.bytes_before_texels());
  for (int64_t left = int64_t{1} * info.width * info.height; left > 0;) {
    const uint32_t packet = header.run_length_coded() ? cursor.byte() : 0;
    const int64_t count = header.run_length_coded() ? std::min<int64_t>((packet & 127) + 1, left) : left;
    cursor.take(((packet & 128) != 0 ? 1 : count) * header.texel_bytes());
    left -= count;
  }
  Image image = decode_with_stb(file, info);
  if (header.right_to_left()) flip_horizontally(image);
  // Some programs pad texels to 32 bits with a zero.
  const bool padded = image.channels() == 4 && !header.declares_alpha() &&
                      every_texel(image, [](const float* texel) { return texel[3] == 0; });
  return padded ? swizzle(std::move(image), "RGB") : std::move(image);
}

ImageInfo read_radiance_header(Cursor& cursor, std::string_view format) {
  const std::string_view magic = cursor.line();
  bool rgb = false;
  for (std::string_view line = cursor.line(); !line.empty(); line = cursor.line()) {
    rgb = rgb || line == "FORMAT=32-bit_rle_rgbe";
  }
  if (!rgb || (magic != "#?RADIANCE" && magic != "#?RGBE"))
    throw UnsupportedImage("HDR that is not marked as RGBE");
  std::istringstream size{std::string(cursor.line())};
  std::string down;
  std::string across;
  int64_t width = 0;
  int64_t height = 0;
  if (!(size >> down >> height >> across >> width)) throw_damaged(format, "it gives no size");
  if (down != "-Y" || across != "+X") throw UnsupportedImage("HDR that is not stored from the top left");
  return checked_image_info(format, width, height, 3, SampleType::f32);
}

ImageInfo probe_radiance(Bytes file, std::string_view format) {
  Cursor cursor(file, format);
  return read_radiance_header(cursor, format);
}

void skip_radiance_runs(Cursor& cursor, const ImageInfo& info) {
  for (int component = 0; component < 4; ++component) {
    for (uint32_t left = info.width; left > 0;) {
      const uint32_t code = cursor.byte();
      const uint32_t count = code > 128 ? code - 128 : code;
      if (count == 0 || count > left) throw_damaged(info.format, "a run does not fit its row");
      cursor.take(code > 128 ? 1 : count);
      left -= count;
    }
  }
}

Image decode_radiance(Bytes file, const ImageInfo& info) {
  Cursor cursor(file, info.format);
  read_radiance_header(cursor, info.format);
  for (int y = 0; y < info.height; ++y) {
    const uint32_t start = big_endian(cursor.take(4));
    if (info.width >= 8 && start >> 15 == 0x0202 << 1) {
      skip_radiance_runs(cursor, info);
    } else if (y == 0) {
      cursor.take((uint64_t{1} * info.width * info.height - 1) * 4);
      break;
    } else {
      throw UnsupportedImage("HDR that mixes packed and plain rows");
    }
  }
  return decode_with_stb(file, info);
}

}  // namespace

const ImageCodec kPngCodec = {probe_png, decode_png};
const ImageCodec kTgaCodec = {probe_tga, decode_tga};
const ImageCodec kRadianceCodec = {probe_radiance, decode_radiance};

}  // namespace weft
