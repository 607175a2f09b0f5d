// Models with rescales like the trainer's, which the kernels have shorter paths for, and with sums that reach
// the very bounds that those paths rest on. All features rise and fall together, so a row whose weights
// follow their signs is at its greatest wherever they are.
#pragma once

#include "tests/support/random_model.h"

namespace weft::test {

class TightModel : public RandomModel {
 public:
  explicit TightModel(uint32_t seed) : RandomModel(seed, shape_for(seed)) {
    const container::WeightLayout layout = container::weight_layout(model.shape, model.outputs());
    set_.resize(layout.size);
    for (int i = 0; i < container::kMaxFeatures; ++i) signs_.push_back(2 * between(0, 1) - 1);
    for (const container::LayerLayout& layer : layout.layers) {
      for (int position = 0; position < layer.matrices; ++position) {
        if (layer.kind == container::LayerKind::synthesis) fill_synthesis(layer, position);
      }
      for (int row = 0; row < layer.rows && layer.kind != container::LayerKind::synthesis; ++row)
        fill_row(layer, row);
    }
    for (int set = 0; set < model.weight_sets.count; ++set) model.weight_sets[set] = set_;
  }

 private:
  static container::Shape shape_for(uint32_t seed) {
    container::Shape shape{{}, {}, 8 + 8 * static_cast<int>(seed % 3), {}, true};
    shape.fine.push({1, static_cast<uint8_t>(2 + seed / 3 % 3)});
    for (uint32_t plane = 0; plane < seed % 5; ++plane)
      shape.coarse.push({1, static_cast<uint8_t>(1 + seed % 2)});
    shape.hidden.push(seed % 7 == 0 ? 24 : 128);
    if (seed % 7 == 0) shape.hidden.push(72);
    return shape.with_planes(1 + static_cast<int>(seed % 11));
  }

  // Each position has its own spread of features, from a few levels to all of them.
  void fill_synthesis(const container::LayerLayout& layer, int position) {
    const container::Rescale rescale{static_cast<uint16_t>(between(128, 255)), 0,
                                     static_cast<uint8_t>(between(12, 16))};
    for (int i = 0; i < layer.columns; ++i) {
      const int weight = between(-127, 127);
      for (int row = 0; row < layer.rows; ++row)
        set_[layer.row_offset(position, row) + i] = static_cast<uint8_t>(signs_[row] * weight);
    }
    const int bias = between(-3000, 3000);
    for (int row = 0; row < layer.rows; ++row) {
      container::store<int32_t>(&set_[layer.bias_offset(position, row)], signs_[row] * bias);
      container::store(&set_[layer.rescale_offset(position, row)], rescale);
    }
  }

  void fill_row(const container::LayerLayout& layer, int row) {
    const bool output = layer.kind == container::LayerKind::output;
    const int largest = between(1, 5) == 1 ? 128 : between(10, 127);
    // The odd pairs may oppose the even ones, so that two large sums have a small total.
    const int odd_sign = 2 * between(0, 1) - 1;
    for (int i = 0; i < layer.columns; ++i) {
      const int sign = output ? 2 * between(0, 1) - 1 : signs_[i] * (i / 2 % 2 == 0 ? 1 : odd_sign);
      set_[layer.row_offset(0, row) + i] =
          static_cast<uint8_t>(std::min(127, sign * between(largest / 2, largest)));
    }
    container::store<int32_t>(&set_[layer.bias_offset(0, row)], output ? 200000 : between(-70000, 70000));
    container::store(&set_[layer.rescale_offset(0, row)],
                     container::Rescale{static_cast<uint16_t>(between(120, 255)), 0,
                                        static_cast<uint8_t>(output ? 10 : between(13, 16))});
  }

  std::vector<uint8_t> set_;
  std::vector<int> signs_;
};

}  // namespace weft::test
