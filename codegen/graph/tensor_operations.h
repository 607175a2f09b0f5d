// The operations on tensors of floats. Every operator of a network is made of these.
#pragma once

#include <array>
#include <memory>

#include "codegen/graph/functions.h"
#include "codegen/graph/shape.h"

namespace weft::codegen {

// Inputs and outputs count in the order of their nodes. Their names are a user's text, and never code.
struct Input {
  std::string name;
  Shape shape;
};

struct Output {
  std::string name;
};

// Doubles, because sizes and indices are folded here too.
struct Constant {
  Shape shape;
  std::shared_ptr<const std::vector<double>> values;
};

// The size of the batch, as a scalar.
struct BatchSize {};

// The inputs have one rank, and an axis of 1 is repeated to match the others.
struct Map {
  MapFunction function = MapFunction::add;
};

struct Reshape {
  Shape shape;
};

// Axis i of the result is axis order[i] of the input.
struct Transpose {
  std::vector<int> order;
};

// Repeats axes of 1.
struct Broadcast {
  Shape shape;
};

// Picks positions along an axis of fixed size: a slice, a mirrored border or a nearest-neighbour resize.
struct Take {
  int axis = 0;
  std::vector<int64_t> positions;
};

// Along an axis of fixed size.
struct Concat {
  int axis = 0;
};

// Leaves each of the axes, which ascend, with a size of 1.
struct Reduce {
  Reduction reduction = Reduction::sum;
  std::vector<int> axes;
};

// [..., m, k] times [..., k, n], of one rank, with the leading axes repeated as in Map. A third input is a
// constant bias of n values.
struct MatMul {};

// An image [batch, channels, height, width] with filters [outputs, channels / groups, height, width].
// Each pair is for the height and then the width. The padding is zeros.
struct Convolve {
  std::array<int, 2> strides{1, 1};
  std::array<int, 2> dilations{1, 1};
  std::array<int, 2> pad_before{};
  std::array<int, 2> pad_after{};
  int groups = 1;
};

}  // namespace weft::codegen
