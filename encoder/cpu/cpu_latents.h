// The training state of a tier's two grids on the CPU.
#pragma once

#include <variant>

#include "encoder/cpu/tiled_state.h"

namespace weft::encoder {

struct TierState {
  explicit TierState(TierLatents& latents);

  // Null unless the shape is tiled.
  [[nodiscard]] TiledState* tiled() { return std::get_if<TiledState>(&fine); }
  [[nodiscard]] const TiledState* tiled() const { return std::get_if<TiledState>(&fine); }

  void advance(const EpochPlan& plan, uint32_t seed, uint32_t tier);
  void prefetch(TrainingTile tile, RecordUse use) const;

  std::variant<GridState, TiledState> fine;
  GridState coarse;
};

// For each tile, the most fields that any of its cells' corners holds.
[[nodiscard]] std::vector<int> fields_by_tile(const TrainingSet& set,
                                              const std::vector<TierLatents>& latents);

// The records that one tile's cells touch, or their gradients.
struct TileRecords {
  static constexpr int kFineSide = kTileSide + 1;
  static constexpr int kCoarseSide = kTileSide / 2 + 1;

  explicit TileRecords(const container::Shape& shape)
      : fine(kFineSide, shape.fine.fields()), coarse(kCoarseSide, shape.coarse.fields()) {}

  void read(const TierState& state, TrainingTile tile);
  void add_to_gradients(TierState& state, TrainingTile tile) const;

  RecordBlock fine;
  RecordBlock coarse;
};

}  // namespace weft::encoder
