#include "formats/dds/dds_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "formats/container/blocks.h"
#include "formats/dds/block_image.h"
#include "formats/dds/dds_header.h"
#include "formats/image/colors.h"
#include "material/channels.h"
#include "material/normals.h"

namespace weft {

size_t BlockTexture::offset(int mip) const {
  return container::block_bytes(format) * container::block_count(width, height, 0, mip);
}

Image decode_level(const BlockTexture& texture, int mip) {
  Image image = decode_block_image(texture.level(mip), texture.format, mip_side(texture.width, mip),
                                   mip_side(texture.height, mip), texture.is_signed);
  if (texture.premultiplied) divide_out_alpha(image);
  if (texture.swizzle.empty()) return image;
  const size_t x = kChannelLetters.find(texture.swizzle[0]);
  const size_t y = kChannelLetters.find(texture.swizzle[1]);
  const size_t z = kChannelLetters.find(texture.swizzle[2]);
  change_each_texel(image, [&](float* texel) {
    const double third =
        z != std::string_view::npos ? texel[z] : (rebuilt_z(2.0 * texel[x] - 1, 2.0 * texel[y] - 1) + 1) / 2;
    std::ranges::copy(std::array{texel[x], texel[y], static_cast<float>(third), 1.0F}, texel);
  });
  return image;
}

std::string block_format_name(uint32_t format) {
  return fmt::format("BC{}{}", format, format == 6 ? "H" : "");
}

std::vector<std::byte> encode_dds(const BlockTexture& texture) {
  const DdsHeader header{{texture.format, texture.srgb, texture.is_signed},
                         texture.width,
                         texture.height,
                         static_cast<uint32_t>(texture.mips)};
  std::vector<std::byte> file = encode_dds_header(header, static_cast<uint32_t>(texture.offset(1)));
  const FileBytes blocks = std::as_bytes(std::span(texture.blocks));
  file.insert(file.end(), blocks.begin(), blocks.end());
  return file;
}

BlockTexture read_block_texture(const DdsHeader& header, int mips) {
  const DdsFormat& format = header.format;
  BlockTexture texture{format.blocks,
                       format.srgb,
                       format.is_signed,
                       header.width,
                       header.height,
                       mips,
                       {},
                       format.swizzle,
                       format.alpha == StoredAlpha::premultiplied};
  const FileBytes data = ByteReader(header.data, "DDS").take(texture.offset(mips));
  const auto* blocks = reinterpret_cast<const uint8_t*>(data.data());
  texture.blocks.assign(blocks, blocks + data.size());
  return texture;
}

BlockTexture parse_dds(std::span<const std::byte> file) {
  const DdsHeader header = parse_dds_header(file);
  if (header.format.blocks == 0)
    throw std::runtime_error("it does not hold BC1 to BC7 blocks; save it in one of those formats");
  if (header.mips > static_cast<uint32_t>(mip_count(header.width, header.height)))
    throw_damaged("DDS", "it has more mips than its size allows");
  return read_block_texture(header, static_cast<int>(header.mips));
}

}  // namespace weft
