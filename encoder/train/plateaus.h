// Where a channel is flat by design, as black emission, bare metal or an unbumped normal is.
#pragma once

#include "encoder/train/training_set.h"

namespace weft::encoder {

// A cell is on a plateau if all its texels have one code, and many other such cells have that code too. The
// steps of a gentle slope are flat as well, but none of them is common.
class Plateaus {
 public:
  explicit Plateaus(const TrainingSet& set);

  // 1 or 0, as [output][cell].
  [[nodiscard]] std::vector<uint8_t> in_tile(size_t tile) const;

 private:
  [[nodiscard]] std::vector<uint8_t> flat_cells(size_t tile) const;

  const TrainingSet& set_;
  std::vector<std::vector<uint16_t>> codes_;  // Of each output's plateaus, in rising order.
};

}  // namespace weft::encoder
