#include "pipeline/compare/page_classes.h"

#include <map>

#include "pipeline/compare/tile_packing.h"

namespace weft {
namespace {

// Two classes may hold the same planes, and are then one to a reader.
Report tier_classes(const container::Model& model, const container::Tier& tier) {
  constexpr int kCellTexels = container::kCellSide * container::kCellSide;
  const container::TileLayout tiles = tier_layout(model, tier).tiles;
  const container::ClassTable table = class_table(model, tier);
  std::vector<uint8_t> planes_of_tiles(tiles.count());
  std::map<int, size_t> counts;
  for (size_t tile = 0; tile < tiles.count(); ++tile) ++counts[planes_of_tiles[tile] = table.planes_of(tile)];
  Report classes = Report::array();
  for (const auto& [planes, count] : counts) {
    // A coarse record serves four cells.
    const double cell_bytes = planes + model.shape.coarse.bytes() / 4.0;
    classes.push_back({{"planes", planes}, {"bits", 8 * cell_bytes / kCellTexels}, {"tiles", count}});
  }
  return {{"first_mip", tier.first_mip},
          {"mips", tier.mips},
          {"side", container::kTileRecords * container::kCellSide},
          {"across", tiles.across},
          {"down", tiles.down},
          {"classes", classes},
          {"planes", packed_bytes(std::move(planes_of_tiles))}};
}

}  // namespace

Report page_classes(const container::Model& model) {
  Report tiers = Report::array();
  for (const container::Tier& tier : model.tiers) {
    if (model.shape.tiled && tier.has_network()) tiers.push_back(tier_classes(model, tier));
  }
  return tiers;
}

}  // namespace weft
