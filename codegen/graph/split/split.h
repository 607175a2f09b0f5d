#pragma once

#include "codegen/graph/graph.h"
#include "codegen/graph/split/schedule.h"

namespace weft::codegen::split {

// Makes a graph of floats one function if its rows are independent, and otherwise as few kernels as it can
// without computing a product or a convolution twice. Run simplify() first. Throws GraphError past a limit.
[[nodiscard]] Schedule split_into_kernels(const TensorGraph& graph);

}  // namespace weft::codegen::split
