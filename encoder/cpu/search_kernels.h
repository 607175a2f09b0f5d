// The vector loops of the level search. As in kernels.h, every instruction set with a fused multiply-add
// gives the same bits.
#pragma once

#include "encoder/cpu/pass_kernels.h"

namespace weft::encoder {

// A *group* holds one value for each of this many positions of a cell.
inline constexpr int kGroupPositions = 8;

[[nodiscard]] constexpr int feature_pairs(int features) { return features * (features + 1) / 2; }
[[nodiscard]] constexpr int pair_index(int a, int b) {
  return feature_pairs(std::max(a, b)) + std::min(a, b);
}

// The four cells around a record, whose loss is taken to be quadratic in synthesis's features.
struct RecordCells {
  // Each is [group][feature][position]: the loss's slopes.
  std::array<float*, container::kCorners> slopes;
  // Each is [group][pair of features][position]: its curvatures.
  std::array<const float*, container::kCorners> curvatures;
  int groups;
};

// A latent's `steps` are [corner][group][feature][position]: how far one level moves each feature.
struct SearchKernels {
  // Of the loss, along a latent.
  float (*slope)(const RecordCells& cells, const float* steps);
  // The same. `changes` gets what one level would add to each of the cells' slopes, arranged as `steps` is.
  float (*curvature)(const RecordCells& cells, const float* steps, float* changes);
  void (*move)(const RecordCells& cells, const float* changes, float levels);
};

// For the best instruction set that this processor has, and for 8, 16 or 24 features.
[[nodiscard]] const SearchKernels& search_kernels(int features);

}  // namespace weft::encoder
