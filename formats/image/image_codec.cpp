#include "formats/image/image_codec.h"

#include <fmt/core.h>

#include <algorithm>

#include "material/material.h"

namespace weft {

ImageInfo checked_image_info(std::string_view format, int64_t width, int64_t height, int channels,
                             SampleType type) {
  if (width < 1 || height < 1 || channels < 1) throw_damaged(format, "it has no texels");
  if (width > kMaxImageSide || height > kMaxImageSide) {
    throw std::runtime_error(
        fmt::format("is {}x{}, and the limit is {} texels a side; scale it down or split it", width, height,
                    kMaxImageSide));
  }
  return {std::string(format),
          static_cast<int>(width),
          static_cast<int>(height),
          channels,
          type,
          type == SampleType::f32,
          ""};
}

void throw_truncated(std::string_view format) { throw_damaged(format, "it is truncated"); }

void throw_damaged(std::string_view format, std::string_view detail) {
  detail = detail.substr(0, std::min(detail.find('\n'), detail.find_last_not_of(". \n") + 1));
  throw DamagedImage(fmt::format("damaged {} file: {}; copy or export it again", format, detail));
}

void throw_unsupported(std::string_view kind) {
  throw std::runtime_error(fmt::format("{} is not supported; {}", kind, kFormatAdvice));
}

}  // namespace weft
