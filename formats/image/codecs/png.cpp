#include <png.h>

#include <algorithm>
#include <bit>
#include <csetjmp>
#include <cstring>
#include <vector>

#include "formats/image/colors.h"
#include "formats/image/image_codec.h"
#include "formats/image/orientation.h"

namespace weft {
namespace {

// libpng sees only the chunks that hold texels, so that no fault in metadata, or in where it lies, can
// refuse a file.
struct PngChunks {
  PngChunks(FileBytes file, bool header_only) {
    constexpr size_t kFraming = 12;  // A chunk's length, type and checksum.
    ByteReader cursor(file, "PNG");
    parts.push_back(cursor.take(8));
    for (std::string_view type; type != "IEND";) {
      const FileBytes start = cursor.rest();
      const uint64_t size = cursor.big(4);
      type = as_text(cursor.take(4));
      if (type == "IDAT" && header_only) {
        parts.push_back(start.first(8));
        return;
      }
      const FileBytes data = cursor.take(size + 4).first(size);
      if (type == "CgBI") throw_unsupported("PNG in Apple's CgBI form");
      if (type == "tRNS" && packed_bytes > 0) throw_damaged("PNG", "its transparency follows its texels");
      if (type == "eXIf") exif = data;
      if (type == "IDAT") packed_bytes += size;
      const bool transparency = type == "tRNS" && size > 0;
      has_transparency |= transparency;
      const bool critical = (type[0] & 0x20) == 0;
      if (critical || transparency) parts.push_back(start.first(size + kFraming));
    }
  }

  std::vector<FileBytes> parts;
  FileBytes exif;
  uint64_t packed_bytes = 0;
  bool has_transparency = false;
};

class PngFile {
 public:
  PngFile(FileBytes file, bool header_only)
      : chunks_(file, header_only),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, const char*) {})),
        header_(png_create_info_struct(png_)) {}
  ~PngFile() { png_destroy_read_struct(&png_, &header_, nullptr); }
  PngFile(const PngFile&) = delete;
  PngFile& operator=(const PngFile&) = delete;

  ImageInfo read_header() {
    if (header_ == nullptr) throw std::bad_alloc();
    guarded([&] {
      png_set_read_fn(png_, this, on_read);
      png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
      png_set_chunk_malloc_max(png_, 0);
      png_set_crc_action(png_, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
      // The chunks' checksums cover the same bytes, and some writers get these two wrong.
      png_set_option(png_, PNG_IGNORE_ADLER32, PNG_OPTION_ON);
      png_set_option(png_, PNG_MAXIMUM_INFLATE_WINDOW, PNG_OPTION_ON);
      png_read_info(png_, header_);
    });
    const int color_type = png_get_color_type(png_, header_);
    const bool has_alpha = (color_type & PNG_COLOR_MASK_ALPHA) != 0;
    if (chunks_.has_transparency && !has_alpha && png_get_valid(png_, header_, PNG_INFO_tRNS) == 0)
      throw_damaged("PNG", "its transparency does not fit its colours");
    const int colors = (color_type & PNG_COLOR_MASK_COLOR) != 0 ? 3 : 1;
    return checked_image_info("PNG", png_get_image_width(png_, header_), png_get_image_height(png_, header_),
                              colors + (has_alpha || chunks_.has_transparency ? 1 : 0),
                              png_get_bit_depth(png_, header_) == 16 ? SampleType::u16 : SampleType::u8);
  }

  StoredImage read_texels(const ImageInfo& info) {
    constexpr uint64_t kBestDeflateRatio = 1032;
    if (chunks_.packed_bytes * kBestDeflateRatio < png_get_rowbytes(png_, header_) * info.height)
      throw_truncated("PNG");
    // libpng would make black of an index past the palette.
    const bool indexed = png_get_color_type(png_, header_) == PNG_COLOR_TYPE_PALETTE;
    StoredImage stored{Image(info.width, info.height, indexed ? 1 : info.channels, info.type)};
    auto* texels = reinterpret_cast<png_bytep>(stored.image.bytes().data());
    const size_t row_bytes = stored.image.row_samples() * sample_bytes(info.type);
    guarded([&] {
      indexed ? png_set_packing(png_) : png_set_expand(png_);
      if (std::endian::native == std::endian::little) png_set_swap(png_);
      const int passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, header_);
      for (int row = 0; row < passes * info.height; ++row)
        png_read_row(png_, texels + row % info.height * row_bytes, nullptr);
    });
    if (indexed) stored.image = look_up_palette(stored.image, palette(info.channels), "PNG");
    note_exif_orientation(chunks_.exif, stored.notes);
    return stored;
  }

 private:
  [[nodiscard]] Image palette(int channels) const {
    png_colorp colors = nullptr;
    png_bytep alphas = nullptr;
    int count = 0;
    int alpha_count = 0;
    png_get_PLTE(png_, header_, &colors, &count);
    png_get_tRNS(png_, header_, &alphas, &alpha_count, nullptr);
    Image entries(count, 1, channels, SampleType::u8);
    for (int i = 0; i < count; ++i) {
      const png_byte entry[] = {colors[i].red, colors[i].green, colors[i].blue,
                                i < alpha_count ? alphas[i] : png_byte{255}};
      std::memcpy(&entries.bytes()[i * channels], entry, channels);
    }
    return entries;
  }

  // libpng reports an error by jumping out of `calls`, so they must own nothing.
  template <class Calls>
  void guarded(Calls calls) {
    if (setjmp(png_jmpbuf(png_)) == 0) return calls();
    const std::string_view message = message_;
    if (message.ends_with("CRC error"))
      throw_damaged("PNG", "the checksum of its " + std::string(message.substr(0, 4)) + " chunk is wrong");
    throw_damaged("PNG", message);
  }

  static void on_error(png_structp png, const char* message) {
    auto& self = *static_cast<PngFile*>(png_get_error_ptr(png));
    std::string_view(message).copy(self.message_, sizeof self.message_ - 1);
    png_longjmp(png, 1);
  }

  static void on_read(png_structp png, png_bytep to, size_t size) {
    auto& self = *static_cast<PngFile*>(png_get_io_ptr(png));
    while (size > 0) {
      if (self.next_part_ == self.chunks_.parts.size()) png_error(png, "it is truncated");
      FileBytes& part = self.chunks_.parts[self.next_part_];
      const size_t count = std::min(size, part.size());
      std::memcpy(to, part.data(), count);
      to += count;
      size -= count;
      part = part.subspan(count);
      if (part.empty()) ++self.next_part_;
    }
  }

  char message_[256] = {};
  PngChunks chunks_;
  size_t next_part_ = 0;
  png_structp png_;
  png_infop header_;
};

ImageInfo probe_png(FileBytes file, std::string_view /*layer*/) { return PngFile(file, true).read_header(); }

StoredImage decode_png(FileBytes file, std::string_view /*layer*/) {
  PngFile png(file, false);
  return png.read_texels(png.read_header());
}

}  // namespace

const ImageCodec kPngCodec = {probe_png, decode_png};

}  // namespace weft
