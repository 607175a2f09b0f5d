// The loss of some tiles, as a quadratic in the features that synthesis gives. The later layers are linear
// between their units' kinks, so it holds for small moves of the fine latents.
#pragma once

#include "encoder/cpu/cpu_pass.h"
#include "encoder/cpu/search_kernels.h"

namespace weft::encoder {

class LossModel {
 public:
  // It covers a cell's first `groups` groups of positions, in up to `tiles` tiles.
  // `fields` is what fields_by_tile() gives.
  LossModel(const PassContext& context, std::span<const int> fields, int groups, int tiles);

  void fit(std::span<const uint32_t> tiles);

  // Measures some of the same tiles again, by their places among them. Gives the cells in which an output's
  // error has since grown far more than a trade between neighbours explains.
  [[nodiscard]] std::vector<int> damaged_cells(std::span<const int> places);

  // Cells count through the tiles that were fitted. RecordCells describes the first two.
  [[nodiscard]] float* slopes(int cell) { return slopes_[cell]; }
  [[nodiscard]] const float* curvatures(int cell) const { return curvatures_[cell]; }
  // [cell][pair of features]: sums over the first mip's positions.
  [[nodiscard]] const Matrix& summed_curvatures() const { return summed_curvatures_; }

 private:
  void choose_tiles(std::span<const uint32_t> tiles);
  void differentiate(const float* activations);
  void add_position(const Pass::Evaluation& at);

  const PassContext& context_;
  const PassKernels& kernels_;
  std::span<const int> fields_;
  int features_;
  int pairs_;
  int outputs_;
  Pass pass_;
  PassResult tiles_;
  Matrix
      through_last_;  // [output * inputs + input][unit]: the last hidden layer's weights times the output's.
  // These are rows of a pass.
  Matrix open_units_;
  std::array<Matrix, 2> unit_derivatives_;
  Matrix derivatives_;  // [output * features + feature]
  Matrix weighted_;     // [output]
  Matrix group_;        // [feature or pair][position]
  Matrix sums_;         // [pair]
  // These have a row for each cell.
  Matrix slopes_, curvatures_, summed_curvatures_;
  std::vector<uint32_t> fitted_;
  Matrix errors_;  // [tile][output][cell], when fitted.
};

}  // namespace weft::encoder
