// The latents' training state on the CPU, and their way to and from a tile's cells.
#pragma once

#include "encoder/latents.h"
#include "encoder/schedule.h"

namespace weft::encoder {

class GridState {
 public:
  static constexpr int kFloatsPerLatent = 5;  // With the grid's own levels.

  explicit GridState(LatentGrid& grid);

  void advance(const GridPlan& plan, uint32_t noise_key);
  // Copies what the network sees of `side` by `side` records from (x, y), a record to a row.
  void read(int x, int y, int side, Rows<float> records) const;
  void add_gradients(int x, int y, int side, Rows<const float> records);

 private:
  LatentGrid& grid_;
  Floats momentum_, variance_, gradient_, seen_;
  // For a run of whole records, so that one pair serves every run.
  Floats tops_, gains_;
};

struct TierState {
  GridState fine;
  GridState coarse;
};

// The records that one tile's cells touch, or their gradients.
struct TileRecords {
  static constexpr int kFineSide = kTileSide + 1;
  static constexpr int kCoarseSide = kTileSide / 2 + 1;

  explicit TileRecords(const container::Shape& shape)
      : fine(kFineSide * kFineSide, shape.fine.fields()),
        coarse(kCoarseSide * kCoarseSide, shape.coarse.fields()) {}

  void read(const TierState& state, Tile tile);
  void add_to_gradients(TierState& state, Tile tile) const;

  Matrix fine;
  Matrix coarse;
};

}  // namespace weft::encoder
