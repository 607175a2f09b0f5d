// What the reader of one image format provides. Its errors are std::runtime_error and give only the
// cause: image_reader.cpp adds the file's name.
#pragma once

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "formats/files.h"
#include "material/image.h"

namespace weft {

// Images have grey, grey and alpha, RGB or RGBA channels. Alpha is never premultiplied on reading.
struct ImageInfo {
  std::string format;  // Such as "PNG".
  int width = 0;
  int height = 0;
  int channels = 0;
  SampleType type = SampleType::u8;
  bool floating = false;  // False for 32-bit integers, although they are held as floats.
  std::string ignored;    // What the file holds beside the texels that are read, if anything.
};

struct ImageCodec {
  // Needs only the start of the file, except in the fallback reader.
  ImageInfo (*probe)(Bytes file, std::string_view format);
  // `info` is the result of probe().
  Image (*decode)(Bytes file, const ImageInfo& info);
};

// Thrown for a sound file that another reader may manage. The message is the feature, such as
// "EXR with DWAA compression".
struct UnsupportedImage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct DamagedImage : std::runtime_error {
  DamagedImage(std::string_view format, std::string_view cause);
  std::string detail;
};

extern const ImageCodec kPngCodec;
extern const ImageCodec kTgaCodec;
extern const ImageCodec kRadianceCodec;
extern const ImageCodec kJpegCodec;
extern const ImageCodec kExrCodec;
extern const ImageCodec kWebpCodec;

// Refuses a size past the limit. The numbers come straight from a header.
[[nodiscard]] ImageInfo checked_image_info(std::string_view format, int64_t width, int64_t height,
                                           int channels, SampleType type);

[[noreturn]] void throw_truncated(std::string_view format);
[[noreturn]] void throw_damaged(std::string_view format, std::string_view detail);

// Which of a file's named channels make up the image, in order. -1 is a channel of zeros.
[[nodiscard]] std::vector<int> pick_channels(std::span<const std::string> names);
// ImageInfo::ignored for the channels that pick_channels() leaves out.
[[nodiscard]] std::string unpicked_channels(std::span<const std::string> names);

}  // namespace weft
