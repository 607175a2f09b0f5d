// Where a channel is flat by design, as black emission, bare metal or an unbumped normal is.
#pragma once

#include "encoder/train/training_set.h"

namespace weft::encoder {

// A texel is on a plateau if all within four texels of it have its code, and that code is common. The steps
// of a gentle slope are flat too, but none of them is common. Nearer an edge, flatness would cost the edge
// too much.
class Plateaus {
 public:
  // A bit for each texel of a row.
  using TileMask = std::array<uint16_t, kTileTexels>;

  explicit Plateaus(const TrainingSet& set);

  // In the first mip of the tile's tier.
  [[nodiscard]] TileMask in_tile(size_t tile, int output) const;

 private:
  const TrainingSet& set_;
  std::vector<std::vector<uint16_t>> codes_;  // Each output's common ones.
};

}  // namespace weft::encoder
