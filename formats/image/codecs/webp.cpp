#include <webp/decode.h>

#include <algorithm>

#include "formats/image/image_codec.h"
#include "formats/image/orientation.h"

namespace weft {
namespace {

const uint8_t* webp_data(FileBytes file) { return reinterpret_cast<const uint8_t*>(file.data()); }

ImageInfo probe_webp(FileBytes file, std::string_view /*layer*/) {
  WebPBitstreamFeatures features{};
  if (WebPGetFeatures(webp_data(file), file.size(), &features) != VP8_STATUS_OK)
    throw_damaged("WebP", "its header is incomplete");
  if (features.has_animation != 0) throw std::runtime_error("animated WebP is not supported; save one frame");
  return checked_image_info("WebP", features.width, features.height, features.has_alpha != 0 ? 4 : 3,
                            SampleType::u8);
}

FileBytes webp_exif(FileBytes chunks) {
  while (chunks.size() >= 8) {
    const uint64_t size = little_endian(chunks.subspan(4, 4));
    if (as_text(chunks).starts_with("EXIF")) return chunks.subspan(8);
    chunks = chunks.subspan(std::min<uint64_t>(8 + size + size % 2, chunks.size()));
  }
  return {};
}

StoredImage decode_webp(FileBytes file, std::string_view layer) {
  const ImageInfo info = probe_webp(file, layer);
  if (little_endian(file.subspan(4, 4)) > file.size() - 8) throw_truncated(info.format);
  StoredImage stored{Image(info.width, info.height, info.channels, info.type)};
  Image& image = stored.image;
  const auto decode_into = info.channels == 4 ? WebPDecodeRGBAInto : WebPDecodeRGBInto;
  if (decode_into(webp_data(file), file.size(), reinterpret_cast<uint8_t*>(image.bytes().data()),
                  image.bytes().size(), static_cast<int>(image.row_samples())) == nullptr) {
    throw_damaged(info.format, "its texels cannot be decoded");
  }
  note_exif_orientation(webp_exif(file.subspan(12)), stored.notes);
  return stored;
}

}  // namespace

const ImageCodec kWebpCodec = {probe_webp, decode_webp};

}  // namespace weft
