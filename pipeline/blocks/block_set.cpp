#include "pipeline/blocks/block_set.h"

#include <utility>

#include "decoder/textures.h"
#include "formats/container/blocks.h"
#include "formats/container/layouts.h"

namespace weft {
namespace {

weft_texture texture_of(uint32_t format, std::span<const uint32_t> channels) {
  weft_texture texture{
      format, 0, {WEFT_CHANNEL_ZERO, WEFT_CHANNEL_ZERO, WEFT_CHANNEL_ZERO, WEFT_CHANNEL_ONE}};
  std::copy(channels.begin(), channels.end(), texture.channels);
  return texture;
}

weft_texture set_texture(BlockSet set, std::span<const uint32_t> channels) {
  constexpr std::array kBc7Set{WEFT_BLOCK_BC4, WEFT_BLOCK_BC5, WEFT_BLOCK_BC7, WEFT_BLOCK_BC7};
  constexpr std::array kBc1Set{WEFT_BLOCK_BC4, WEFT_BLOCK_BC1, WEFT_BLOCK_BC1, WEFT_BLOCK_BC3};
  return texture_of((set == BlockSet::bc7 ? kBc7Set : kBc1Set)[channels.size() - 1], channels);
}

std::vector<uint32_t> varying_channels(const container::Model& model, int map) {
  std::vector<uint32_t> channels;
  for (int c = model.first_channel(map); c < model.first_channel(map + 1); ++c) {
    if (model.channels[c].storage != container::Storage::constant) channels.push_back(c);
  }
  return channels;
}

}  // namespace

std::vector<weft_texture> set_textures(const container::Model& model, BlockSet set, bool normals_in_bc5) {
  std::vector<weft_texture> textures;
  std::vector<uint32_t> singles;
  for (int m = 0; m < model.maps.count; ++m) {
    const std::vector<uint32_t> channels = varying_channels(model, m);
    const auto high_range = [&](uint32_t c) { return decoder::is_high_range(model.channels.items[c]); };
    if (std::any_of(channels.begin(), channels.end(), high_range)) {
      textures.push_back(
          texture_of(WEFT_BLOCK_BC6H, std::span(channels).first(std::min<size_t>(channels.size(), 3))));
      if (channels.size() == 4) singles.push_back(channels.back());
    } else if (normals_in_bc5 && channels.size() > 1 && decoder::is_tangent_normal(model, m)) {
      textures.push_back(decoder::map_texture(model, m, WEFT_BLOCK_BC5));
    } else if (channels.size() > 1) {
      textures.push_back(set_texture(set, channels));
    } else {
      singles.insert(singles.end(), channels.begin(), channels.end());
    }
  }
  // This order puts roughness, metalness and occlusion in one texture, as engines do.
  const auto rank = [&](uint32_t c) {
    return static_cast<uint8_t>(model.channels.items[c].role - WEFT_ROLE_ROUGHNESS);
  };
  std::stable_sort(singles.begin(), singles.end(), [&](uint32_t a, uint32_t b) { return rank(a) < rank(b); });
  for (size_t i = 0; i < singles.size(); i += 3)
    textures.push_back(
        set_texture(set, std::span(singles).subspan(i, std::min<size_t>(singles.size() - i, 3))));
  return textures;
}

size_t texture_bytes(const std::vector<weft_texture>& textures, int width, int height, int top_mip) {
  size_t bytes = 0;
  for (const weft_texture& texture : textures) bytes += container::block_bytes(texture.format);
  return bytes * container::block_count(width, height, top_mip);
}

size_t bc7_set_bytes(const container::Model& model) {
  return texture_bytes(set_textures(model, BlockSet::bc7), model.width, model.height);
}

size_t weft_gpu_bytes(const container::Model& model, int top_mip) {
  const weft_device::BufferSource source = device_source(model);
  size_t bytes = weft_device::BufferWriter(source, {1U << weft_device::kDot4, top_mip}, nullptr).size;
  for (const container::StoredMap& map : model.maps) {
    if (map.kept_blocks.empty()) continue;
    bytes += container::block_bytes(map.kept_blocks[0]) *
             container::block_count(model.width, model.height, top_mip);
  }
  return bytes;
}

}  // namespace weft
