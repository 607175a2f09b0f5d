#include "formats/container/weights.h"

#include <cstdlib>

namespace weft::container {

WeightLayout weight_layout(const Shape& shape, int outputs) {
  WeightLayout layout;
  const auto place = [&](size_t bytes) {
    const size_t offset = layout.size;
    layout.size += aligned(bytes);
    return offset;
  };
  for (const LayerShape& layer : shape.layers(outputs)) {
    if (shape.blended && layer.kind == LayerKind::synthesis) continue;
    const auto rows = static_cast<size_t>(layer.rows);
    layout.layers.push({layer, place(layer.matrices * rows * layer.columns),
                        place(layer.bias_sets * rows * sizeof(int32_t)),
                        place(layer.matrices * rows * sizeof(Rescale))});
  }
  return layout;
}

int64_t sum_bound(const Shape& shape, const LayerLayout& layer, Bytes set, int matrix, int row) {
  std::array<uint8_t, std::max(kMaxActivations, kCorners * kMaxTiledFields)> input_bound{};
  input_bound.fill(128);
  if (layer.kind == LayerKind::synthesis) {
    shape.fine.for_each_field([&](int /*index*/, const Field& field) {
      for (int corner = 0; corner < kCorners; ++corner) {
        input_bound[field.first_column + corner * field.corner_stride] =
            static_cast<uint8_t>(field.slot.top());
      }
    });
  }
  int64_t bound = 0;
  for (int position = matrix; position < layer.bias_sets; position += layer.matrices) {
    int64_t sum = std::abs(int64_t{load<int32_t>(&set[layer.bias_offset(position, row)])});
    const uint8_t* weights = &set[layer.row_offset(position, row)];
    for (int i = 0; i < layer.columns; ++i) sum += std::abs(static_cast<int8_t>(weights[i])) * input_bound[i];
    bound = std::max(bound, sum);
  }
  return bound;
}

bool fits_int32(Rescale rescale, int64_t bound) {
  if (bound > INT32_MAX || rescale.pre_shift > 30 || rescale.post_shift < 1 || rescale.post_shift > 30)
    return false;
  // Shifting a negative sum rounds it away from zero.
  return ((bound >> rescale.pre_shift) + 1) * rescale.multiplier + rescale.rounding() <= INT32_MAX;
}

}  // namespace weft::container
