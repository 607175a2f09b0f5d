// Which of a cell's positions a pass visits.
#pragma once

#include <algorithm>

#include "encoder/train/schedule.h"

namespace weft::encoder {

struct PassNeeds {
  double mean_error = 0;  // Of all tiles, when last visited.
  float worst_error = 0;  // Of the pass's own.
  int deepest_mip = 0;    // That starts the tier of one of them.
};

[[nodiscard]] Thinning thinning_for(const EpochPlan& plan, const PassNeeds& needs);

struct PositionSample : container::List<uint8_t, container::kPositions> {
  // `turn` picks one of the four ways to thin them.
  explicit PositionSample(Thinning by = {}, bool with_mips = true, unsigned turn = 0);

  [[nodiscard]] bool has(int position) const { return std::find(begin(), end(), position) != end(); }

  Thinning thinning;          // Sums over the sample are scaled up by it.
  int for_shared_layers = 0;  // This many, at the front, give the hidden and output layers their gradients.
  int mips = 1;
};

}  // namespace weft::encoder
