// An ONNX model becomes a graph of floats.
#pragma once

#include "codegen/graph/graph.h"
#include "formats/onnx/model.h"

namespace weft::codegen {

// Sizes for the dimensions that a model leaves open, by their names. One without a name is INPUT:AXIS.
using DimensionSizes = std::map<std::string, int64_t>;

// The graph, simplified. An open first axis of an input, or else the only open dimension, is the batch.
// Throws GraphError, which names the node.
[[nodiscard]] TensorGraph import_model(const onnx::Model& model, const DimensionSizes& sizes = {});

// In alphabetical order.
[[nodiscard]] std::vector<std::string> supported_operators();

}  // namespace weft::codegen
