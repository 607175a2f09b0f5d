// What the reader of one image format provides. Its errors are std::runtime_error and give only the
// cause, and its notes have no subject: image_reader.cpp adds the file's name to both.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "formats/files.h"
#include "material/image.h"

namespace weft {

// Images have grey, grey and alpha, RGB or RGBA channels.
struct ImageInfo {
  std::string format;  // Such as "PNG".
  int width = 0;
  int height = 0;
  int channels = 0;
  SampleType type = SampleType::u8;
  bool floating = false;  // False for 32-bit integers, although they are held as floats.
  std::string ignored;    // A sentence on what the file holds beside the texels that are read, if anything.
};

// What a file says about its last channel, if it has two or four.
enum class StoredAlpha : uint8_t {
  straight,
  premultiplied,
  perhaps_premultiplied,  // The format's custom, which the file cannot confirm.
  padding,                // Spare bits.
  perhaps_padding,        // Spare bits, where some programs put alpha and others zeros.
  perhaps_green,          // The second of two, of no stated kind.
};

// The texels as the file has them, top row first.
struct StoredImage {
  Image image;
  StoredAlpha alpha = StoredAlpha::straight;
  Notes notes = {};
};

// `layer` is empty, or names one in a format that has_layers.
struct ImageCodec {
  // Given only the start of a file, it throws DamagedImage if it needs more.
  ImageInfo (*probe)(FileBytes file, std::string_view layer);
  StoredImage (*decode)(FileBytes file, std::string_view layer);
  bool probes_whole_file = false;
  bool has_layers = false;
};

struct DamagedImage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

extern const ImageCodec kBmpCodec;
extern const ImageCodec kDdsCodec;
extern const ImageCodec kExrCodec;
extern const ImageCodec kJpegCodec;
extern const ImageCodec kPngCodec;
extern const ImageCodec kPsdCodec;
extern const ImageCodec kRadianceCodec;
extern const ImageCodec kTgaCodec;
extern const ImageCodec kTiffCodec;
extern const ImageCodec kWebpCodec;

inline constexpr std::string_view kFormatAdvice = "save it as PNG, TIFF or EXR, in grey or RGB";

// Refuses a size past the limit. The numbers come straight from a header.
[[nodiscard]] ImageInfo checked_image_info(std::string_view format, int64_t width, int64_t height,
                                           int channels, SampleType type);

[[noreturn]] void throw_truncated(std::string_view format);
[[noreturn]] void throw_damaged(std::string_view format, std::string_view detail);
// For a sound file. `kind` is such as "PSD in Lab colour".
[[noreturn]] void throw_unsupported(std::string_view kind);

// Reads forward through a file, and refuses it if it ends too soon.
class ByteReader {
 public:
  ByteReader(FileBytes file, std::string_view format) : rest_(file), format_(format) {}

  [[nodiscard]] FileBytes rest() const { return rest_; }
  FileBytes take(uint64_t count) {
    if (count > rest_.size()) throw_truncated(format_);
    const FileBytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  uint32_t byte() { return static_cast<uint32_t>(take(1).front()); }
  uint32_t little(size_t bytes) { return little_endian(take(bytes)); }
  uint32_t big(size_t bytes) { return big_endian(take(bytes)); }
  // The text before the next `end`, which is passed over.
  std::string_view until(char end) {
    const size_t length = as_text(rest_).find(end);
    if (length == std::string_view::npos) throw_truncated(format_);
    return as_text(take(length + 1).first(length));
  }

 private:
  FileBytes rest_;
  std::string_view format_;
};

}  // namespace weft
