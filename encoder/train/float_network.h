#pragma once

#include "encoder/math/matrix.h"

namespace weft::encoder {

// As the container's layer, but that activations pad the features to kRowMultiple, `columns` counts
// no padding at the end, and synthesis reads each corner's fields in turn. A tiled shape's reads each
// field's corners in turn, as in the container, so that a pass can stop at the planes that its tiles hold.
struct FloatLayer : container::LayerShape {
  Matrix weights;  // [matrix * rows + row][column]
  Matrix biases;   // [bias set][row]
};

// The network in training. Its inputs run from -1 to 1, and its outputs are in OutputScaling's units.
struct FloatNetwork {
  // Starts with random weights.
  FloatNetwork(const container::Shape& of, int outputs, uint32_t seed);

  container::Shape shape;
  int activations = 0;
  std::vector<FloatLayer> layers;
};

}  // namespace weft::encoder
