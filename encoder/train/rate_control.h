// Decides, before and during a run, how many planes each tile of a tiled shape holds.
#pragma once

#include <functional>

#include "encoder/train/latents.h"
#include "encoder/train/tile_hardness.h"

namespace weft::encoder {

class RateControl {
 public:
  // The slices that the budget leaves beside the weights for so many planes.
  using SliceBudget = std::function<size_t(int planes)>;

  explicit RateControl(const TrainingSet& set) : set_(&set), hardness_(set) {}

  // Chooses the network's planes, from `fewest` to `most`, by the first guess.
  void choose_planes(const SliceBudget& budget, int fewest, int most);

  [[nodiscard]] int planes() const { return planes_; }
  // The mean planes of mip 0's tiles, each counted by its hardness.
  [[nodiscard]] double hard_planes() const;
  void assign(std::vector<TierLatents>& latents) const;
  // From each tile's error in the last epoch.
  void revise(std::span<const float> errors, std::vector<TierLatents>& latents);

 private:
  [[nodiscard]] Bids bids() const;

  const TrainingSet* set_;
  TileHardness hardness_;
  int planes_ = 0;
  size_t slices_ = 0;
};

}  // namespace weft::encoder
