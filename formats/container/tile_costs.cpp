#include "formats/container/tile_costs.h"

namespace weft::container {

int cell_planes(const TierLayout& layout, const ClassTable& table, int x, int y) {
  int richest = 0;
  for (int corner = 0; corner < kCorners; ++corner) {
    const size_t column = (x + corner % 2) % (layout.fine.width - 1) / kTileRecords;
    const size_t row = (y + corner / 2) % (layout.fine.height - 1) / kTileRecords;
    richest = std::max(richest, table.planes_of(row * layout.tiles.across + column));
  }
  return richest;
}

double mean_multiply_adds(const Model& model) {
  const Tier& tier = model.tiers[0];
  if (!model.shape.tiled || !tier.has_network()) return model.shape.multiply_adds(model.outputs());
  const TierLayout layout = tier_layout(model, tier);
  const ClassTable table = class_table(model, tier);
  double planes = 0;
  for (int y = 0; y + 1 < layout.fine.height; ++y) {
    for (int x = 0; x + 1 < layout.fine.width; ++x) planes += cell_planes(layout, table, x, y);
  }
  planes /= static_cast<double>(layout.fine.width - 1) * (layout.fine.height - 1);
  const int without = model.shape.with_planes(0).multiply_adds(model.outputs());
  return without + planes * (model.shape.with_planes(1).multiply_adds(model.outputs()) - without);
}

}  // namespace weft::container
