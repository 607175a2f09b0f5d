// Appends the steps that compute one node from its inputs' lanes.
#pragma once

#include "codegen/graph/split/recipe.h"

namespace weft::codegen::split {

class StepList {
 public:
  StepId add(decltype(Step::action) action, std::vector<StepId> inputs, int64_t width);

  // `inputs` are the steps of the recipe's needs. For a loop, the result is one turn's term.
  StepId compute(const TensorGraph& graph, const Node& node, const Recipe& recipe,
                 const std::vector<StepId>& inputs);
  // Reduces the `term` that a turn of `body` gives. `inputs` are the steps of the needs outside the loop.
  StepId reduce_loop(const Node& node, const Recipe& recipe, StepList body, StepId term,
                     const std::vector<StepId>& inputs);

  std::vector<Step> steps;
};

}  // namespace weft::codegen::split
