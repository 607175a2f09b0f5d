#pragma once

#include "tests/support/open_material.h"
#include "weft/transcode.h"

namespace weft::test {

inline constexpr std::array kBlockFormats{WEFT_BLOCK_BC1, WEFT_BLOCK_BC3,  WEFT_BLOCK_BC4,
                                          WEFT_BLOCK_BC5, WEFT_BLOCK_BC6H, WEFT_BLOCK_BC7};

inline weft_texture texture_of(const OpenMaterial& material, int map,
                               weft_block_format format = WEFT_BLOCK_DEFAULT) {
  weft_texture texture{};
  EXPECT_EQ(weft_get_map_texture(material.get(), map, format, &texture), WEFT_OK);
  return texture;
}

inline weft_block_region all_blocks(const OpenMaterial& material, uint32_t mip) {
  const weft_region whole = whole_mip(material, static_cast<int>(mip));
  return {mip, 0, 0, whole.width, whole.height};
}

inline std::vector<uint8_t> transcoded(const OpenMaterial& material, const weft_texture& texture,
                                       const weft_block_region& region) {
  std::vector<uint8_t> blocks(
      weft_blocks_size(static_cast<weft_block_format>(texture.format), region.width, region.height));
  const weft_block_output output{texture, blocks.data(), 0, blocks.size()};
  EXPECT_EQ(weft_transcode(material.get(), &region, &output, 1), WEFT_OK);
  return blocks;
}

}  // namespace weft::test
