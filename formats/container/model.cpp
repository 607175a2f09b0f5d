#include "formats/container/model.h"

#include <cmath>
#include <limits>

namespace weft::container {
namespace {

GridLayout place_grid(const GridShape& grid, int width, int height, int texels_per_record, size_t& end) {
  GridLayout layout{round_up(width, texels_per_record) / texels_per_record + 1,
                    round_up(height, texels_per_record) / texels_per_record + 1};
  for (int p = 0; p < grid.count; ++p) {
    layout.offsets[p] = end;
    end += aligned(static_cast<size_t>(layout.width) * layout.height * grid[p].bytes);
  }
  return layout;
}

}  // namespace

float StoredChannel::value(uint16_t code) const {
  constexpr double kLargest = std::numeric_limits<float>::max();
  const double x = offset + static_cast<double>(scale) * code / kCodeMax;
  return static_cast<float>(std::clamp(curve == Curve::sinh ? knee * std::sinh(x) : x, -kLargest, kLargest));
}

int Model::outputs() const {
  return static_cast<int>(std::count_if(channels.begin(), channels.end(), [](const StoredChannel& channel) {
    return channel.storage == Storage::network;
  }));
}

int Model::tier_of(int mip) const {
  int tier = 0;
  while (mip >= tiers[tier].first_mip + tiers[tier].mips) ++tier;
  return tier;
}

int Model::first_channel(int map) const {
  int first = 0;
  for (int m = 0; m < map; ++m) first += maps[m].channels;
  return first;
}

int Model::sample_bytes(int channel) const {
  int map = 0;
  for (; channel >= maps[map].channels; ++map) channel -= maps[map].channels;
  return maps[map].source_type == SourceType::u8 ? 1 : 2;
}

size_t texels_before(const Model& model, const Tier& tier, int mip) {
  size_t texels = 0;
  for (int m = tier.first_mip; m < mip; ++m)
    texels += static_cast<size_t>(model.mip_width(m)) * model.mip_height(m);
  return texels;
}

TierLayout tier_layout(const Model& model, const Tier& tier) {
  TierLayout layout;
  if (tier.has_network()) {
    const int width = model.mip_width(tier.first_mip);
    const int height = model.mip_height(tier.first_mip);
    const bool tiled = model.shape.tiled;
    if (tiled) layout.size = size_t{tier.slices} * kSliceBytes;
    layout.fine = place_grid(tiled ? GridShape{} : model.shape.fine, width, height, kCellSide, layout.size);
    layout.coarse = place_grid(model.shape.coarse, width, height, 2 * kCellSide, layout.size);
    if (tiled) {
      constexpr int kSide = kTileRecords * kCellSide;
      layout.tiles = {round_up(width, kSide) / kSide, round_up(height, kSide) / kSide, layout.size};
      layout.size += aligned(ClassTable::bytes_for(layout.tiles.count()));
    }
  }
  const size_t texels = texels_before(model, tier, tier.first_mip + tier.mips);
  layout.plain.fill(TierLayout::kAbsent);
  for (int c = 0; c < model.channels.count; ++c) {
    const Storage storage = model.channels[c].storage;
    if (storage == Storage::plain || (storage == Storage::network && !tier.has_network())) {
      layout.plain[c] = layout.size;
      layout.size += (texels * model.sample_bytes(c) + 3) / 4 * 4;
    }
  }
  return layout;
}

ClassTable class_table(const Model& model, const Tier& tier) {
  return {&tier.data[tier_layout(model, tier).tiles.table], tier.class_planes};
}

}  // namespace weft::container
