#include "encoder/cpu/cpu_latents.h"

#include "encoder/math/random.h"

namespace weft::encoder {

TierState::TierState(TierLatents& latents)
    : fine(latents.fine.tiled() ? decltype(fine)(TiledState(latents.fine)) : GridState(latents.fine)),
      coarse(latents.coarse) {}

void TierState::advance(const EpochPlan& plan, uint32_t seed, uint32_t tier) {
  const auto key = [&](uint32_t grid) {
    return stream_key(seed, RandomStream::noise, plan.index, 2 * tier + grid);
  };
  std::visit([&](auto& grid) { grid.advance(plan.fine, key(0)); }, fine);
  coarse.advance(plan.coarse, key(1));
}

void TierState::prefetch(TrainingTile tile, RecordUse use) const {
  std::visit([&](const auto& grid) { grid.prefetch(tile, TileRecords::kFineSide, use); }, fine);
  coarse.prefetch(tile, TileRecords::kCoarseSide, use);
}

std::vector<int> fields_by_tile(const TrainingSet& set, const std::vector<TierLatents>& latents) {
  std::vector<int> fields(set.tiles.size(), 1);
  for (size_t tile = 0; tile < fields.size(); ++tile) {
    const int tier = set.tiles[tile].tier;
    for (int corner = 0; corner < container::kCorners; ++corner) {
      const size_t next = set.next_tile(tile, corner) - set.tiers[tier].first_tile;
      fields[tile] = std::max(fields[tile], latents[tier].fine.held_fields(next));
    }
  }
  return fields;
}

void TileRecords::read(const TierState& state, TrainingTile tile) {
  std::visit([&](const auto& grid) { grid.read(tile, fine); }, state.fine);
  state.coarse.read(tile, coarse);
}

void TileRecords::add_to_gradients(TierState& state, TrainingTile tile) const {
  std::visit([&](auto& grid) { grid.add_gradients(tile, fine); }, state.fine);
  state.coarse.add_gradients(tile, coarse);
}

}  // namespace weft::encoder
