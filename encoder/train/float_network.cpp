#include "encoder/train/float_network.h"

#include <cmath>

#include "encoder/math/random.h"
#include "formats/container/blended.h"

namespace weft::encoder {
namespace {

using container::LayerKind;

// Half the width of the starting weights, times the root of the number of inputs.
float starting_gain(LayerKind kind) {
  return kind == LayerKind::synthesis ? 0.2F : kind == LayerKind::hidden ? 0.8F : 0.3F;
}

void set_to_blend(FloatLayer& layer) {
  layer.weights.clear();
  for (int position = 0; position < layer.matrices; ++position) {
    for (int i = 0; i < layer.columns; ++i) {
      const int share = corner_share(container::Position::of(position), i % container::kCorners);
      layer.weights[position * layer.rows + i / container::kCorners][i] = static_cast<float>(share) / 64;
    }
  }
}

}  // namespace

FloatNetwork::FloatNetwork(const container::Shape& of, int outputs, uint32_t seed) : shape(of) {
  const auto widen = [&](int index) {
    return index < shape.padded_features() ? index
                                           : index - shape.padded_features() + padded(shape.features());
  };
  for (container::LayerShape layer : shape.layers(outputs)) {
    if (layer.kind != LayerKind::synthesis) {
      const int end = layer.first_input + layer.columns;
      layer.first_input = widen(layer.first_input);
      layer.first_output = widen(layer.first_output);
      layer.columns = (end == shape.padded_features() ? shape.features() : widen(end)) - layer.first_input;
      activations = layer.columns;
    }
    FloatLayer& added = layers.emplace_back(FloatLayer{
        layer, Matrix(layer.matrices * layer.rows, layer.columns), Matrix(layer.bias_sets, layer.rows)});
    const uint32_t key = stream_key(seed, RandomStream::weights, layers.size());
    const float width = 2 * starting_gain(layer.kind) / std::sqrt(static_cast<float>(layer.columns));
    for (int row = 0; row < added.weights.rows(); ++row) {
      for (int i = 0; i < layer.columns; ++i)
        added.weights[row][i] = width * centred_random(key, row * layer.columns + i);
    }
  }
  if (shape.blended) set_to_blend(layers.front());
}

}  // namespace weft::encoder
