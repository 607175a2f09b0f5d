// Mip 0 of a DDS file.
#include <algorithm>

#include "formats/dds/dds_file.h"
#include "formats/dds/dds_header.h"
#include "formats/image/image_codec.h"
#include "material/channels.h"

namespace weft {
namespace {

ImageInfo dds_info(const DdsHeader& header) {
  const DdsFormat& format = header.format;
  if (format.blocks != 0) {
    const bool rgb = format.blocks == 5 || format.blocks == 6 || !format.swizzle.empty();
    return checked_image_info("DDS", header.width, header.height,
                              format.blocks == 4 ? 1
                              : rgb              ? 3
                                                 : 4,
                              format.blocks == 6 ? SampleType::f32 : SampleType::u8);
  }
  ImageInfo info = checked_image_info("DDS", header.width, header.height,
                                      static_cast<int>(format.texels.channels.size()), format.texels.type());
  info.floating = format.texels.has(FieldCoding::floating) || format.texels.has(FieldCoding::shared_exponent);
  return info;
}

Image read_dds_blocks(const DdsHeader& header, int channels) {
  BlockTexture top = read_block_texture(header, 1);
  top.premultiplied = false;  // It is divided out later, as in every format.
  return swizzle(decode_level(top, 0), kChannelLetters.substr(0, channels));
}

// Rows follow each other with no gap. Some programs pad them, and others state a padded pitch and do not,
// or state the size of the whole mip, so it counts only if the file has room for it.
size_t dds_pitch(const DdsHeader& header) {
  const size_t texel_bytes = header.format.texels.bytes;
  const size_t tight = header.width * texel_bytes;
  if (header.pitch <= tight) return tight;
  uint64_t needed = uint64_t{header.pitch} * header.height;
  const uint32_t mips = std::min<uint32_t>(header.mips, mip_count(header.width, header.height));
  for (int mip = 1; mip < static_cast<int>(mips); ++mip)
    needed += texel_bytes * mip_side(header.width, mip) * mip_side(header.height, mip);
  return needed <= header.data.size() ? header.pitch : tight;
}

ImageInfo probe_dds(FileBytes file, std::string_view /*layer*/) { return dds_info(parse_dds_header(file)); }

StoredImage decode_dds(FileBytes file, std::string_view /*layer*/) {
  const DdsHeader header = parse_dds_header(file);
  const DdsFormat& format = header.format;
  const ImageInfo info = dds_info(header);
  StoredImage stored{format.blocks != 0 ? read_dds_blocks(header, info.channels)
                                        : unpack_texels(header.data, dds_pitch(header), format.texels, info),
                     format.alpha};
  if (format.is_signed && format.blocks != 6)
    stored.notes.decide("", "holds -1 to 1, which is read as 0 to 1");
  if (format.blocks == 3 && !format.swizzle.empty())
    stored.notes.decide("", "says that it holds one of its colour channels in alpha, so that is put back");
  return stored;
}

}  // namespace

const ImageCodec kDdsCodec = {probe_dds, decode_dds};

}  // namespace weft
