#pragma once

#include "codegen/graph/graph.h"

namespace weft::codegen {

// The decoder that docs/format.md describes, step for step. Only a baked graph holds weights.
[[nodiscard]] TensorGraph material_graph(const container::Model& model, bool bake);

}  // namespace weft::codegen
