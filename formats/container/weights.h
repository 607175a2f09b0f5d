// The row-major layout of a weight set, and the proof that it cannot overflow.
#pragma once

#include "formats/container/model.h"

namespace weft::container {

// Brings one row's sum to the scale of its output.
struct Rescale {
  uint16_t multiplier = 0;
  uint8_t pre_shift = 0;
  uint8_t post_shift = 1;

  [[nodiscard]] constexpr int32_t rounding() const { return int32_t{1} << (post_shift - 1); }
  [[nodiscard]] constexpr int32_t apply(int32_t sum) const {
    return ((sum >> pre_shift) * multiplier + rounding()) >> post_shift;
  }
};
static_assert(sizeof(Rescale) == 4);

struct LayerLayout : LayerShape {
  size_t weights = 0;
  size_t biases = 0;
  size_t rescales = 0;

  [[nodiscard]] size_t row_offset(int position, int row) const {
    return weights + static_cast<size_t>(matrices > 1 ? position * rows + row : row) * columns;
  }
  [[nodiscard]] size_t bias_offset(int position, int row) const {
    return biases + sizeof(int32_t) * (bias_sets > 1 ? position * rows + row : row);
  }
  [[nodiscard]] size_t rescale_offset(int position, int row) const {
    return rescales + sizeof(Rescale) * (matrices > 1 ? position * rows + row : row);
  }
};

struct WeightLayout {
  List<LayerLayout, kMaxLayers> layers;
  size_t size = 0;
};

// A blended shape's has no synthesis.
[[nodiscard]] WeightLayout weight_layout(const Shape& shape, int outputs);

// The largest magnitude that the row's sum can have with one matrix, whatever the latents.
[[nodiscard]] int64_t sum_bound(const Shape& shape, const LayerLayout& layer, Bytes set, int matrix, int row);

// Whether every step of rescale.apply() stays within int32 for sums up to `bound`.
[[nodiscard]] bool fits_int32(Rescale rescale, int64_t bound);

}  // namespace weft::container
