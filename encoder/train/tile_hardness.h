// How hard each tile of a tiled grid is to compress.
#pragma once

#include <span>

#include "encoder/train/training_set.h"

namespace weft::encoder {

// A tile's error is taken to be its hardness times this.
[[nodiscard]] float error_share(int planes);

// A class is for a tile's 4x4 records, and an error is of its 4x4 cells, which also read records in the next
// tiles across and down.
class TileHardness {
 public:
  // The first guess, from what a plane through each cell leaves.
  explicit TileHardness(const TrainingSet& set);

  // From the error of each tile's cells, and the planes that each tile held meanwhile.
  void revise(std::span<const float> errors, std::span<const uint8_t> planes);

  // In the order of the set's tiles.
  [[nodiscard]] const std::vector<float>& values() const { return values_; }

 private:
  // A tile's cells read the records of this tile, for that share of their error.
  struct Reach {
    uint32_t tile = 0;
    float share = 0;
  };

  [[nodiscard]] std::vector<float> of_records(std::span<const float> errors) const;

  std::vector<std::array<Reach, container::kCorners>> reaches_;
  std::vector<float> values_;
  int revisions_ = 0;
};

}  // namespace weft::encoder
