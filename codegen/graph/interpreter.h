// What a graph of floats means: each operation as plain loops, in double precision.
#pragma once

#include "codegen/graph/graph.h"

namespace weft::codegen {

// A tensor's elements, row-major.
using Elements = std::vector<double>;

// The outputs for these inputs, each in the graph's order. `batch` is the size that kBatch stands for.
[[nodiscard]] std::vector<Elements> interpret(const TensorGraph& graph, const std::vector<Elements>& inputs,
                                              int64_t batch);

// One node, from the values of its inputs. It is not an Input.
[[nodiscard]] Elements interpret_node(const TensorGraph& graph, const Node& node,
                                      const std::vector<const Elements*>& inputs, int64_t batch);

}  // namespace weft::codegen
