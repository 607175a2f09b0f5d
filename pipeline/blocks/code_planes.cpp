#include "pipeline/blocks/code_planes.h"

#include <tbb/parallel_for.h>

#include "codes/description.h"
#include "decoder/textures.h"
#include "formats/dds/block_image.h"
#include "material/normals.h"
#include "material/resample.h"

namespace weft {
namespace {

uint8_t* sample_data(Image& image) { return reinterpret_cast<uint8_t*>(image.bytes().data()); }

// Calls work(texel) for each, on all threads.
template <class Work>
void for_all_texels(const CodePlanes& planes, const Work& work) {
  tbb::parallel_for(0, planes.height, [&](int y) {
    const size_t first = static_cast<size_t>(y) * planes.width;
    for (size_t texel = first; texel < first + planes.width; ++texel) work(texel);
  });
}

void rebuild_normal_z(const container::Model& model, const weft_texture& texture, CodePlanes& planes) {
  for (int m = 0; m < model.maps.count; ++m) {
    const auto x = static_cast<uint32_t>(model.first_channel(m));
    if (texture.channels[0] != x || texture.channels[1] != x + 1 || !decoder::is_tangent_normal(model, m) ||
        model.channels.items[x + 2].storage == container::Storage::constant) {
      continue;
    }
    for_all_texels(planes, [&](size_t texel) {
      const auto part = [&](uint32_t c) {
        return 2.0 * model.channels.items[c].value(planes.channels[c][texel]) - 1;
      };
      planes.channels[x + 2][texel] = encoder::to_code(
          model.channels.items[x + 2], static_cast<float>((rebuilt_z(part(x), part(x + 1)) + 1) / 2));
    });
  }
}

}  // namespace

CodePlanes constant_planes(const container::Model& model, int width, int height) {
  CodePlanes planes{width, height, {}};
  for (const container::StoredChannel& channel : model.channels)
    planes.channels.emplace_back(static_cast<size_t>(width) * height, channel.min_code);
  return planes;
}

CodePlanes source_planes(const Material& material, const container::Model& model, int mip) {
  CodePlanes planes = constant_planes(model, model.mip_width(mip), model.mip_height(mip));
  tbb::parallel_for(0, planes.height, [&](int y) {
    std::vector<uint16_t> codes(static_cast<size_t>(planes.width) * container::kMaxMapChannels);
    for (int m = 0; m < model.maps.count; ++m) {
      const int first = model.first_channel(m);
      const int count = model.maps[m].channels;
      encoder::read_codes(material.maps[m].levels[mip], &model.channels[first], y, codes);
      for (int c = 0; c < count; ++c) {
        uint16_t* row = &planes.channels[first + c][static_cast<size_t>(y) * planes.width];
        for (int x = 0; x < planes.width; ++x) row[x] = codes[x * count + c];
      }
    }
  });
  return planes;
}

CodePlanes decoded_planes(const encoder::DecodedFile& file, int mip) {
  const container::Model& model = file.model();
  CodePlanes planes = constant_planes(model, model.mip_width(mip), model.mip_height(mip));
  file.for_each_row(mip, [&](int y, const uint16_t* codes) {
    for (int c = 0; c < model.channels.count; ++c)
      file.copy_channel(
          c, codes,
          std::span(planes.channels[c]).subspan(static_cast<size_t>(y) * planes.width, planes.width));
  });
  return planes;
}

std::vector<uint16_t> resized_plane(const container::Model& model, const std::vector<uint16_t>& plane,
                                    std::array<int, 2> from, std::array<int, 2> to) {
  if (from == to) return plane;
  Image image(from[0], from[1], 1, SampleType::u16);
  std::memcpy(image.bytes().data(), plane.data(), image.bytes().size());
  const auto wrap = [&](int axis) { return model.repeats[axis] ? Wrap::repeat : Wrap::clamp; };
  image = resample(image, std::array{Channel{}}, to[0], to[1], {wrap(0), wrap(1)});
  std::vector<uint16_t> resized(static_cast<size_t>(to[0]) * to[1]);
  std::memcpy(resized.data(), image.bytes().data(), image.bytes().size());
  return resized;
}

CodePlanes resized_planes(const container::Model& model, const CodePlanes& planes, int width, int height) {
  CodePlanes resized{width, height, std::vector<std::vector<uint16_t>>(planes.channels.size())};
  tbb::parallel_for(size_t{0}, planes.channels.size(), [&](size_t c) {
    resized.channels[c] =
        resized_plane(model, planes.channels[c], {planes.width, planes.height}, {width, height});
  });
  return resized;
}

std::vector<uint8_t> encode_planes(const container::Model& model, const CodePlanes& planes,
                                   const weft_texture& texture) {
  const bool half = texture.format == WEFT_BLOCK_BC6H;
  const int slots = bcn::format_channels(texture.format);
  Image image(planes.width, planes.height, slots, half ? SampleType::f32 : SampleType::u8);
  for (int slot = 0; slot < slots; ++slot) {
    const uint32_t c = texture.channels[slot];
    const int filler = c == WEFT_CHANNEL_ONE ? 1 : 0;
    const uint16_t* codes = c < WEFT_CHANNEL_ZERO ? planes.channels[c].data() : nullptr;
    uint8_t* samples = sample_data(image);
    for_all_texels(planes, [&](size_t texel) {
      const size_t at = texel * slots + slot;
      if (half) {
        container::store<float>(samples + 4 * at,
                                codes != nullptr ? model.channels.items[c].value(codes[texel]) : filler);
      } else {
        samples[at] = codes != nullptr ? container::code_to_8_bits(codes[texel]) : 255 * filler;
      }
    });
  }
  return encode_block_image(image, texture.format, bcn::kThoroughSearch,
                            decoder::alpha_threshold(model, texture));
}

void decode_into_planes(const container::Model& model, const weft_texture& texture, const BlockTexture& chain,
                        int mip, CodePlanes& planes) {
  Image image = decode_level(chain, mip);
  const uint8_t* samples = sample_data(image);
  // Backwards, so that a grey map is read from R, as a shader would.
  for (int slot = 3; slot >= 0; --slot) {
    const uint32_t c = texture.channels[slot];
    if (c >= WEFT_CHANNEL_ZERO) continue;
    uint16_t* codes = planes.channels[c].data();
    for_all_texels(planes, [&](size_t texel) {
      const size_t at = 4 * texel + slot;
      codes[texel] = chain.format == WEFT_BLOCK_BC6H
                         ? encoder::to_code(model.channels.items[c], container::load<float>(samples + 4 * at))
                         : 257 * samples[at];
    });
  }
  if (chain.format == WEFT_BLOCK_BC5) rebuild_normal_z(model, texture, planes);
}

}  // namespace weft
