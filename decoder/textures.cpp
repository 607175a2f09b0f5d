#include "decoder/textures.h"

#include <cmath>

#include "formats/container/blocks.h"

namespace weft::decoder {
namespace {

static_assert(bcn::kBc1 == WEFT_BLOCK_BC1 && bcn::kBc3 == WEFT_BLOCK_BC3 && bcn::kBc4 == WEFT_BLOCK_BC4 &&
              bcn::kBc5 == WEFT_BLOCK_BC5 && bcn::kBc6h == WEFT_BLOCK_BC6H && bcn::kBc7 == WEFT_BLOCK_BC7);

uint32_t default_format(const container::Model& model, int map) {
  const uint32_t asked = model.maps[map].block_format;
  if (container::is_block_format(asked)) return asked;
  if (asked == 2) return WEFT_BLOCK_BC3;
  const int count = model.maps[map].channels;
  const container::StoredChannel* channels = &model.channels[model.first_channel(map)];
  if (std::any_of(channels, channels + count, is_high_range)) return WEFT_BLOCK_BC6H;
  // Even grey needs this, since BC4 and BC5 have no sRGB form.
  if (channels[0].srgb || channels[0].role == WEFT_ROLE_COLOR) return WEFT_BLOCK_BC7;
  if (count == 2 || is_tangent_normal(model, map)) return WEFT_BLOCK_BC5;
  return count == 1 ? WEFT_BLOCK_BC4 : WEFT_BLOCK_BC7;
}

}  // namespace

bool is_high_range(const container::StoredChannel& channel) {
  return channel.value(channel.max_code) > 1 &&
         (channel.role == WEFT_ROLE_COLOR || channel.role == WEFT_ROLE_EMISSIVE ||
          channel.value(channel.min_code) >= 0);
}

bool is_tangent_normal(const container::Model& model, int map) {
  // An object-space normal's Z reaches down to 0. The margin below one half is for JPEG's noise.
  constexpr float kLeastZ = 0.25F;
  const container::StoredChannel* channels = &model.channels[model.first_channel(map)];
  // The encoder asks for BC5 where only a few texels are lower.
  const bool stated =
      model.maps[map].block_format == WEFT_BLOCK_BC5 && model.maps[map].normal_convention != WEFT_NORMAL_NONE;
  return model.maps[map].channels == 3 && channels[0].role == WEFT_ROLE_NORMAL &&
         channels[1].role == WEFT_ROLE_NORMAL &&
         (channels[2].role == WEFT_ROLE_UNUSED ||
          (channels[2].role == WEFT_ROLE_NORMAL &&
           (stated || channels[2].value(channels[2].min_code) >= kLeastZ)));
}

weft_texture map_texture(const container::Model& model, int map, uint32_t format) {
  if (format == WEFT_BLOCK_DEFAULT) format = default_format(model, map);
  const int first = model.first_channel(map);
  const int count = model.maps[map].channels;
  const int held = bcn::format_channels(format);
  const uint8_t last_role = model.channels[first + count - 1].role;
  const bool grey =
      held > 2 &&
      (count == 1 || (count == 2 && (last_role == WEFT_ROLE_OPACITY || last_role == WEFT_ROLE_MASK)));
  weft_texture texture{format, held == 4 && model.channels[first].srgb ? 1U : 0U, {}};
  for (int slot = 0; slot < 4; ++slot) {
    const int channel = grey ? slot / 3 : slot;
    const uint32_t filler = slot == 3 ? WEFT_CHANNEL_ONE : WEFT_CHANNEL_ZERO;
    texture.channels[slot] = slot < held && channel < count ? static_cast<uint32_t>(first + channel) : filler;
  }
  return texture;
}

int alpha_threshold(const container::Model& model, const weft_texture& texture) {
  float cutoff = 0.5F;
  for (int m = 0; m < model.maps.count; ++m) {
    const container::StoredMap& map = model.maps[m];
    const uint32_t within = texture.channels[3] - model.first_channel(m);
    if (within < static_cast<uint32_t>(map.channels) && map.alpha_cutoff > 0) cutoff = map.alpha_cutoff;
  }
  return static_cast<int>(std::ceil(255 * std::min(cutoff, 1.0F)));
}

}  // namespace weft::decoder
