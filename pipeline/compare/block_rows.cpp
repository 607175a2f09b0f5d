#include "pipeline/compare/block_rows.h"

#include <tbb/parallel_for.h>
#include <zstd.h>

namespace weft {
namespace {

// The largest mip of `chain` that is no larger than that mip of the model, or else its last.
int level_for(const BlockTexture& chain, const container::Model& model, int mip) {
  int level = 0;
  while (level + 1 < chain.mips && (mip_side(chain.width, level) > model.mip_width(mip) ||
                                    mip_side(chain.height, level) > model.mip_height(mip))) {
    ++level;
  }
  return level;
}

void sample_chain(const container::Model& model, const weft_texture& texture, const BlockTexture& chain,
                  int mip, CodePlanes& planes) {
  const int level = level_for(chain, model, mip);
  const std::array from{mip_side(chain.width, level), mip_side(chain.height, level)};
  const std::array to{planes.width, planes.height};
  if (from == to) return decode_into_planes(model, texture, chain, level, planes);
  CodePlanes own = constant_planes(model, from[0], from[1]);
  decode_into_planes(model, texture, chain, level, own);
  tbb::parallel_for(0, model.channels.count, [&](int c) {
    const auto untouched = [&](uint16_t code) { return code == model.channels[c].min_code; };
    if (!std::all_of(own.channels[c].begin(), own.channels[c].end(), untouched))
      planes.channels[c] = resized_plane(model, own.channels[c], from, to);
  });
}

}  // namespace

CodePlanes sample_chains(const container::Model& model, const std::vector<weft_texture>& textures,
                         const std::vector<BlockTexture>& chains, int mip) {
  CodePlanes planes = constant_planes(model, model.mip_width(mip), model.mip_height(mip));
  for (size_t t = 0; t < textures.size(); ++t) sample_chain(model, textures[t], chains[t], mip, planes);
  return planes;
}

ComparedRow block_row(const container::Model& model, const std::vector<weft_texture>& textures,
                      const std::vector<BlockTexture>& chains) {
  ComparedRow row;
  row.gpu_bytes.resize(model.mip_count());
  std::vector<size_t> packed(chains.size());
  tbb::parallel_for(size_t{0}, chains.size(), [&](size_t t) { packed[t] = zstd_size(chains[t].blocks); });
  for (size_t t = 0; t < chains.size(); ++t) {
    const BlockTexture& chain = chains[t];
    row.textures.push_back(describe_texture(model, textures[t], chain));
    row.disk_bytes += chain.blocks.size();
    row.zstd_bytes += packed[t];
    for (int mip = 0; mip < model.mip_count(); ++mip)
      row.gpu_bytes[mip] += chain.blocks.size() - chain.offset(mip == 0 ? 0 : level_for(chain, model, mip));
  }
  return row;
}

ComparedTexture describe_texture(const container::Model& model, const weft_texture& texture,
                                 const BlockTexture& chain) {
  ComparedTexture described{block_format_name(chain.format), chain.width, chain.height, {}};
  for (const uint32_t channel : texture.channels) {
    if (channel >= WEFT_CHANNEL_ZERO) continue;
    int map = 0;
    while (static_cast<int>(channel) >= model.first_channel(map + 1)) ++map;
    const std::string name(model.maps[map].name);
    if (described.maps.empty() || described.maps.back() != name) described.maps.push_back(name);
  }
  return described;
}

size_t zstd_size(std::span<const uint8_t> bytes) {
  constexpr int kLevel = 9;
  std::vector<uint8_t> packed(ZSTD_compressBound(bytes.size()));
  const size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), kLevel);
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  return size;
}

}  // namespace weft
