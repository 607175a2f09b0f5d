// Windows and OS/2 bitmaps, with every version of their header.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "formats/image/colors.h"
#include "formats/image/image_codec.h"
#include "formats/image/orientation.h"
#include "formats/image/packed_texels.h"
#include "material/channels.h"

namespace weft {
namespace {

enum class BmpCoding : uint32_t { plain, rle8, rle4, masks, jpeg, png, alpha_masks };

class BmpFile {
 public:
  explicit BmpFile(FileBytes file) : file_(file) {
    ByteReader cursor(file, "BMP");
    cursor.take(10);
    texels_at_ = cursor.little(4);
    const uint32_t size = ByteReader(cursor).little(4);
    if (size != kCoreBytes && (size < 16 || size > 124))
      throw_damaged("BMP", fmt::format("no version of its header has {} bytes", size));
    header_ = cursor.take(size);
    const bool core = size == kCoreBytes;
    const int64_t width = core ? int64_t{field(4, 2)} : static_cast<int32_t>(field(4));
    const int64_t height = core ? int64_t{field(6, 2)} : static_cast<int32_t>(field(8));
    from_bottom_ = height > 0;
    bits_ = static_cast<int>(field(core ? 10 : 14, 2));
    coding_ = static_cast<BmpCoding>(field(16));
    check_coding();
    bits_ <= 8 ? read_palette(cursor) : read_masks(cursor);
    if (texels_at_ == 0) texels_at_ = file.size() - cursor.rest().size();
    if (texels_at_ < file.size() - cursor.rest().size())
      throw_damaged("BMP", "its texels overlap its header");
    info_ = bits_ <= 8
                ? checked_image_info("BMP", width, std::abs(height), palette_.channels(), SampleType::u8)
                : checked_image_info("BMP", width, std::abs(height),
                                     static_cast<int>(layout_.channels.size()), layout_.type());
    info_.floating = false;
  }

  [[nodiscard]] const ImageInfo& info() const { return info_; }

  [[nodiscard]] StoredImage read() const {
    ByteReader cursor(file_, "BMP");
    cursor.take(texels_at_);
    const size_t pitch = (static_cast<size_t>(info_.width) * bits_ + 31) / 32 * 4;
    StoredImage stored;
    if (bits_ > 8) {
      stored.image = unpack_texels(cursor.rest(), pitch, layout_, info_);
      if (coding_ == BmpCoding::plain) stored.alpha = StoredAlpha::perhaps_padding;
    } else {
      stored.image = look_up_palette(
          coding_ == BmpCoding::plain ? plain_indices(cursor, pitch) : coded_indices(cursor, stored.notes),
          palette_, "BMP");
    }
    stored.image = upright(std::move(stored.image), {.from_bottom = from_bottom_});
    return stored;
  }

 private:
  static constexpr size_t kCoreBytes = 12;
  static constexpr size_t kInfoBytes = 40;

  // A field past the end of a short header is zero.
  [[nodiscard]] uint32_t field(size_t offset, size_t bytes = 4) const {
    return offset + bytes <= header_.size() ? little_endian(header_.subspan(offset, bytes)) : 0;
  }

  void check_coding() const {
    if (coding_ == BmpCoding::masks && bits_ == 1) throw_unsupported("BMP with OS/2's Huffman coding");
    if (coding_ == BmpCoding::jpeg && bits_ == 24) throw_unsupported("BMP with OS/2's 24-bit run lengths");
    if (coding_ == BmpCoding::jpeg) throw_unsupported("BMP that wraps a JPEG");
    if (coding_ == BmpCoding::png) throw_unsupported("BMP that wraps a PNG");
    if (coding_ > BmpCoding::alpha_masks)
      throw_unsupported(fmt::format("BMP with compression {}", field(16)));
    if (bits_ == 64) throw_unsupported("BMP of 64 bits a texel");
    const bool direct = bits_ == 16 || bits_ == 24 || bits_ == 32;
    const bool fits = coding_ == BmpCoding::rle8   ? bits_ == 8
                      : coding_ == BmpCoding::rle4 ? bits_ == 4
                      : coding_ == BmpCoding::plain
                          ? direct || bits_ == 1 || bits_ == 2 || bits_ == 4 || bits_ == 8
                          : direct;
    if (!fits)
      throw_damaged("BMP", fmt::format("compression {} cannot have {} bits a texel", field(16), bits_));
  }

  void read_palette(ByteReader& cursor) {
    const size_t entry_bytes = header_.size() == kCoreBytes ? 3 : 4;
    const size_t start = file_.size() - cursor.rest().size();
    size_t count = field(32) == 0 ? 1U << bits_ : std::min(field(32), 1U << bits_);
    if (texels_at_ > start) count = std::min(count, (texels_at_ - start) / entry_bytes);
    if (count == 0) throw_damaged("BMP", "it has no palette");
    palette_ = unpack_texels(cursor.take(count * entry_bytes), 0,
                             {static_cast<int>(entry_bytes), {{16, 8}, {8, 8}, {0, 8}}},
                             checked_image_info("BMP", static_cast<int64_t>(count), 1, 3, SampleType::u8));
    // BMP has no other way to hold a grey image.
    if (bits_ == 8 &&
        every_texel(palette_, [](const float* rgb) { return rgb[0] == rgb[1] && rgb[0] == rgb[2]; }))
      palette_ = swizzle(std::move(palette_), "R");
  }

  void read_masks(ByteReader& cursor) {
    using Masks = std::array<uint32_t, 4>;
    Masks masks = bits_ == 16 ? Masks{0x7C00, 0x3E0, 0x1F, 0}
                              : Masks{0xFF0000, 0xFF00, 0xFF, bits_ == 32 ? 0xFF000000 : 0};
    if (coding_ != BmpCoding::plain) {
      // They follow the oldest header that allows them, and are part of the later ones.
      const size_t following = header_.size() > kInfoBytes ? 0 : coding_ == BmpCoding::masks ? 3 : 4;
      for (size_t c = 0; c < 4; ++c) masks[c] = c < following ? cursor.little(4) : field(kInfoBytes + 4 * c);
      if (masks == Masks{}) throw_damaged("BMP", "all its channel masks are empty");
    }
    layout_.bytes = bits_ / 8;
    for (const uint32_t mask : masks) layout_.channels.push_back(field_of_mask(mask, layout_.bytes, "BMP"));
    if (masks[3] == 0) layout_.channels.pop_back();
  }

  [[nodiscard]] Image plain_indices(ByteReader cursor, size_t pitch) const {
    const FileBytes rows = cursor.take(pitch * (info_.height - 1) + (info_.width * bits_ + 7) / 8);
    Image indices(info_.width, info_.height, 1, SampleType::u8);
    std::byte* to = indices.bytes().data();
    for (int y = 0; y < info_.height; ++y) {
      for (int x = 0; x < info_.width; ++x)
        *to++ = static_cast<std::byte>(sample_from_top(&rows[y * pitch], x, bits_));
    }
    return indices;
  }

  // Calls put(texel, index) for each texel that the codes give. They may skip some.
  template <class Put>
  void follow_codes(ByteReader cursor, Put put) const {
    enum Escape : uint32_t { kEndOfRow, kEndOfImage, kSkip };
    const size_t width = info_.width;
    const size_t height = info_.height;
    size_t x = 0;
    size_t y = 0;
    const auto run = [&](size_t count, const std::byte* data, size_t period) {
      if (y >= height) throw_damaged("BMP", "a run lies past its last row");
      // Some programs code a row's padding too.
      for (size_t i = 0; i < count && x < width; ++i, ++x)
        put(y * width + x, sample_from_top(data, i % period, bits_));
    };
    while (!cursor.rest().empty() || y * width + x < height * width) {
      const uint32_t count = cursor.byte();
      const FileBytes value = cursor.take(1);
      const auto escape = static_cast<uint32_t>(value.front());
      if (count > 0) {
        run(count, value.data(), 8 / bits_);
      } else if (escape == kEndOfRow) {
        x = 0;
        ++y;
      } else if (escape == kEndOfImage) {
        return;
      } else if (escape == kSkip) {
        x = std::min(x + cursor.byte(), width);
        y += cursor.byte();
      } else {
        run(escape, cursor.take((escape * bits_ + 15) / 16 * 2).data(), escape);
      }
    }
  }

  [[nodiscard]] Image coded_indices(ByteReader cursor, Notes& notes) const {
    // Two bytes can skip a whole image of any size.
    constexpr size_t kMostSkipped = size_t{4096} * 4096;
    size_t skipped = static_cast<size_t>(info_.width) * info_.height;
    follow_codes(cursor, [&](size_t, uint32_t) { --skipped; });
    if (skipped > kMostSkipped)
      throw_damaged("BMP", fmt::format("it gives no colour for {} texels", skipped));
    if (skipped > 0)
      notes.warn(NoteCode::damaged_image, "",
                 fmt::format("gives no colour for {} texels, which take the palette's first", skipped));
    Image indices(info_.width, info_.height, 1, SampleType::u8);
    follow_codes(cursor, [&](size_t texel, uint32_t index) {
      indices.bytes()[texel] = static_cast<std::byte>(index);
    });
    return indices;
  }

  FileBytes file_;
  FileBytes header_;
  size_t texels_at_ = 0;
  int bits_ = 0;
  BmpCoding coding_ = BmpCoding::plain;
  bool from_bottom_ = true;
  Image palette_;       // Up to 8 bits a texel.
  TexelLayout layout_;  // Above that.
  ImageInfo info_;
};

ImageInfo probe_bmp(FileBytes file, std::string_view /*layer*/) { return BmpFile(file).info(); }

StoredImage decode_bmp(FileBytes file, std::string_view /*layer*/) { return BmpFile(file).read(); }

}  // namespace

const ImageCodec kBmpCodec = {probe_bmp, decode_bmp};

}  // namespace weft
