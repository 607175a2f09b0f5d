// OpenImageIO 2.4 always multiplies a WebP's colour by its alpha, so WebP has a reader of its own.
#include <webp/decode.h>

#include "formats/image/image_codec.h"

namespace weft {
namespace {

const uint8_t* data_of(Bytes file) { return reinterpret_cast<const uint8_t*>(file.data()); }

ImageInfo probe(Bytes file, std::string_view format) {
  WebPBitstreamFeatures features{};
  if (WebPGetFeatures(data_of(file), file.size(), &features) != VP8_STATUS_OK)
    throw_damaged(format, "its header is incomplete");
  if (features.has_animation != 0) throw std::runtime_error("animated WebP is not supported; save one frame");
  return checked_image_info(format, features.width, features.height, features.has_alpha != 0 ? 4 : 3,
                            SampleType::u8);
}

Image decode(Bytes file, const ImageInfo& info) {
  if (little_endian(file.subspan(4, 4)) > file.size() - 8) throw_truncated(info.format);
  Image image(info.width, info.height, info.channels, info.type);
  const auto decode_into = info.channels == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  if (decode_into(data_of(file), file.size(), reinterpret_cast<uint8_t*>(image.bytes().data()),
                  image.bytes().size(), static_cast<int>(image.row_samples())) == nullptr) {
    throw_damaged(info.format, "its texels cannot be decoded");
  }
  return image;
}

}  // namespace

const ImageCodec kWebpCodec = {probe, decode};

}  // namespace weft
