#pragma once

namespace weft::batch {

// How a material takes part in a tree's budget.
struct BudgetShare {
  double weight = 1;  // Multiplies its error.
  double spread = 2;  // Its rate is within this factor of the tree's mean.
};

}  // namespace weft::batch
