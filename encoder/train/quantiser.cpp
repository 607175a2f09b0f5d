#include "encoder/train/quantiser.h"

#include <cmath>
#include <numeric>

#include "formats/container/blended.h"

namespace weft::encoder {
namespace {

using container::kCorners;
using container::LayerKind;

constexpr float kNarrowestRange = 1e-3F;
constexpr double kLargestBias = 1 << 30;

// The smallest rescale of at least `ratio`. An 8-bit multiplier leaves 23 bits for the sum.
container::Rescale rescale_for(double ratio, LayerKind kind) {
  // A row of tiny weights must still reach its whole range with its bias.
  ratio = std::max(ratio, kind == LayerKind::output ? 0x1p-6 : 0x1p-14);
  const int shift = std::max(1, 7 - std::ilogb(ratio));
  return {static_cast<uint16_t>(std::min(std::ceil(std::ldexp(ratio, shift)), 65535.0)), 0,
          static_cast<uint8_t>(shift)};
}

// Gives up the sum's low bits until its product fits.
container::Rescale fitted(container::Rescale rescale, int64_t bound) {
  while (!container::fits_int32(rescale, bound) && rescale.post_shift > 1) {
    ++rescale.pre_shift;
    --rescale.post_shift;
  }
  return rescale;
}

// For each float column, its column in the container, or -1 for padding.
std::vector<int> container_columns(const container::Shape& shape, const FloatLayer& layer) {
  std::vector<int> columns(layer.columns);
  std::iota(columns.begin(), columns.end(), 0);
  if (layer.kind == LayerKind::synthesis && !shape.tiled) {
    shape.fine.for_each_field([&](int index, const container::Field& field) {
      for (int corner = 0; corner < kCorners; ++corner) {
        columns[corner * shape.fine.fields() + index] = field.first_column + corner * field.corner_stride;
      }
    });
  } else if (layer.kind == LayerKind::output) {
    const int first_unit = padded(shape.features());
    for (int i = shape.features(); i < layer.columns; ++i) {
      columns[i] = i < first_unit ? -1 : i - first_unit + shape.padded_features();
    }
  }
  return columns;
}

}  // namespace

Quantiser::Quantiser(const FloatNetwork& network, const ActivationRanges& ranges,
                     const OutputScaling& scaling)
    : low(network.activations, 0),
      unit(network.activations, 1),
      inverse_unit(network.activations),
      scaling_(scaling) {
  scale_activations(network, ranges);
  for (const FloatLayer& layer : network.layers) layers.push_back(scale_layer(network.shape, layer));
}

void Quantiser::scale_activations(const FloatNetwork& network, const ActivationRanges& ranges) {
  const container::Shape& shape = network.shape;
  for (const FloatLayer& layer : network.layers) {
    if (layer.kind == LayerKind::output) continue;
    for (int a = layer.first_output; a < layer.first_output + layer.rows; ++a) {
      low[a] = layer.kind == LayerKind::hidden ? 0 : ranges.low[a];
      unit[a] = std::max(ranges.high[a] - low[a], kNarrowestRange) / 255;
    }
  }
  const auto scale_interpolated = [&](const container::GridShape& grid, int first) {
    grid.for_each_field([&](int index, const container::Field& field) {
      low[first + index] = -1;
      unit[first + index] = 2.0F / static_cast<float>(field.slot.top() * field.slot.stretch());
    });
  };
  if (shape.uniform()) scale_interpolated(shape.fine, 0);
  for (int a = 0; shape.blended && a < shape.synthesis; ++a) {
    unit[a] = 1.0F / container::kBlendedTop;
    low[a] = -128 * unit[a];
  }
  scale_interpolated(shape.coarse, shape.first_coarse_feature());
  // Padding is always 0. A tiny unit keeps its weights out of their rows' scales.
  for (int a = shape.features(); a < padded(shape.features()); ++a) unit[a] = 1e-12F;
  for (size_t a = 0; a < unit.size(); ++a) inverse_unit[a] = 1 / unit[a];
}

Quantiser::Output Quantiser::output_of(const FloatLayer& layer, int row) const {
  if (layer.kind == LayerKind::output) return {scaling_.offset[row], scaling_.scale};
  const int a = layer.first_output + row;
  return {low[a] + 128.0 * unit[a], unit[a]};
}

LayerScales Quantiser::scale_layer(const container::Shape& shape, const FloatLayer& layer) const {
  LayerScales scales;
  if (layer.kind == LayerKind::synthesis && shape.tiled) {
    shape.fine.for_each_field([&](int /*index*/, const container::Field& field) {
      scales.input_units.insert(scales.input_units.end(), kCorners,
                                1.0F / static_cast<float>(field.slot.top()));
    });
    scales.input_zeros.resize(layer.columns);
  } else if (layer.kind == LayerKind::synthesis) {
    for (int corner = 0; corner < kCorners; ++corner) {
      shape.fine.for_each_field([&](int /*index*/, const container::Field& field) {
        scales.input_units.push_back(2.0F / static_cast<float>(field.slot.top()));
        scales.input_zeros.push_back(-1);
      });
    }
  } else {
    for (int a = layer.first_input; a < layer.first_input + layer.columns; ++a) {
      scales.input_units.push_back(unit[a]);
      scales.input_zeros.push_back(low[a] + 128 * unit[a]);
    }
  }
  for (int row = 0; row < layer.weights.rows(); ++row) {
    float largest = 0;
    for (int i = 0; i < layer.columns; ++i)
      largest = std::max(largest, std::abs(layer.weights[row][i]) * scales.input_units[i]);
    const double output_unit = output_of(layer, row % layer.rows).unit;
    const container::Rescale rescale = shape.blended && layer.kind == LayerKind::synthesis
                                           ? container::kBlendRescale
                                           : rescale_for(largest / kLargestWeight / output_unit, layer.kind);
    scales.rescales.push_back(rescale);
    scales.sum_units.push_back(
        static_cast<float>(std::ldexp(rescale.multiplier * output_unit, -rescale.post_shift)));
  }
  return scales;
}

std::vector<uint8_t> Quantiser::weight_set(const FloatNetwork& network) const {
  const container::WeightLayout layout = container::weight_layout(network.shape, network.layers.back().rows);
  std::vector<uint8_t> set(layout.size);
  for (int l = 0; l < layout.layers.count; ++l) {
    const container::LayerLayout& placed = layout.layers[l];
    const int unstored = network.shape.blended ? 1 : 0;
    const FloatLayer& layer = network.layers[unstored + l];
    const LayerScales& scales = layers[unstored + l];
    const std::vector<int> columns = container_columns(network.shape, layer);
    for (int row = 0; row < layer.rows; ++row) {
      for (int position = 0; position < layer.bias_sets; ++position) {
        const int index = position % layer.matrices * layer.rows + row;
        const float* weights = layer.weights[index];
        double bias = layer.biases[position][row] - output_of(layer, row).zero;
        for (int i = 0; i < layer.columns; ++i) {
          if (columns[i] < 0) continue;
          const float step = scales.weight_step(index, i);
          const float level = std::clamp(std::nearbyint(weights[i] / step), -kLargestWeight, kLargestWeight);
          container::store(&set[placed.row_offset(position, row) + columns[i]], static_cast<int8_t>(level));
          bias += double{level} * step * scales.input_zeros[i];
        }
        bias = std::clamp(std::nearbyint(bias / scales.sum_units[index]), -kLargestBias, kLargestBias);
        container::store(&set[placed.bias_offset(position, row)], static_cast<int32_t>(bias));
      }
      for (int matrix = 0; matrix < layer.matrices; ++matrix) {
        const int64_t bound = container::sum_bound(network.shape, placed, set, matrix, row);
        container::store(&set[placed.rescale_offset(matrix, row)],
                         fitted(scales.rescales[matrix * layer.rows + row], bound));
      }
    }
  }
  return set;
}

}  // namespace weft::encoder
