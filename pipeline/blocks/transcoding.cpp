#include "pipeline/blocks/transcoding.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include "decoder/textures.h"
#include "formats/container/blocks.h"
#include "material/channels.h"
#include "pipeline/weft_file.h"

namespace weft {

std::vector<BlockTexture> transcode_textures(const encoder::DecodedFile& file,
                                             const std::vector<weft_texture>& textures, int top_mip) {
  constexpr int kRows = 4 * container::kBlockSide;
  const container::Model& model = file.model();
  std::vector<BlockTexture> chains;
  for (const weft_texture& texture : textures) {
    chains.push_back({texture.format,
                      texture.is_srgb != 0,
                      false,
                      model.mip_width(top_mip),
                      model.mip_height(top_mip),
                      model.mip_count() - top_mip,
                      {}});
    chains.back().blocks.resize(chains.back().offset(chains.back().mips));
  }
  for (int mip = top_mip; mip < model.mip_count(); ++mip) {
    const auto height = static_cast<uint32_t>(model.mip_height(mip));
    tbb::parallel_for(0U, height, uint32_t{kRows}, [&](uint32_t y) {
      const weft_block_region band{static_cast<uint32_t>(mip), 0, y,
                                   static_cast<uint32_t>(model.mip_width(mip)),
                                   std::min<uint32_t>(kRows, height - y)};
      std::vector<weft_block_output> outputs;
      for (size_t t = 0; t < textures.size(); ++t) {
        const size_t start =
            chains[t].offset(mip - top_mip) +
            weft_blocks_size(static_cast<weft_block_format>(textures[t].format), band.width, y);
        outputs.push_back({textures[t], &chains[t].blocks[start], 0, chains[t].blocks.size() - start});
      }
      const weft_status status = weft_transcode(file.handle(), &band, outputs.data(), outputs.size());
      if (status != WEFT_OK) throw std::logic_error(weft_status_name(status));
    });
  }
  return chains;
}

void warn_of_losses(const container::Model& model, int map, const weft_texture& texture,
                    std::vector<std::string>& warnings) {
  const std::string name = printable_name(model.maps[map].name);
  const std::string format = block_format_name(texture.format);
  const int first = model.first_channel(map);
  for (int c = first; c < first + model.maps[map].channels; ++c) {
    const container::StoredChannel& channel = model.channels[c];
    const float low = channel.value(channel.min_code);
    const float high = channel.value(channel.max_code);
    const auto warn = [&](const std::string& text) {
      warnings.push_back(fmt::format("{}: channel {} {}", name, kChannelLetters[c - first], text));
    };
    if (std::count(texture.channels, texture.channels + 4, static_cast<uint32_t>(c)) == 0) {
      const bool rebuilt =
          c == first + 2 && texture.format == WEFT_BLOCK_BC5 && decoder::is_tangent_normal(model, map);
      if (!rebuilt && low != high)
        warn(fmt::format("has no place in {}; choose another format, or give it a map", format));
    } else if (texture.format == WEFT_BLOCK_BC6H) {
      if (low < 0 || high > 65504)
        warn(fmt::format("runs from {:g} to {:g}, and BC6H clamps it to 0 to 65504", low, high));
    } else if (low < 0 || high > 1) {
      warn(fmt::format("runs from {:g} to {:g}, which {} stores as 0 to 1{}", low, high, format,
                       channel.curve == container::Curve::sinh ? " on a curve; BC6H keeps the values" : ""));
    }
  }
  if (model.channels[first].srgb && texture.is_srgb == 0)
    warnings.push_back(
        fmt::format("{}: {} has no sRGB form, so a shader must decode its values", name, format));
}

}  // namespace weft
