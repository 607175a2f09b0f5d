// Shares GPU memory among materials so that the sum of their weighted errors is least.
#pragma once

#include <optional>
#include <vector>

#include "pipeline/batch/budget/budget_share.h"
#include "pipeline/compress/survey.h"

namespace weft::batch {

struct Bidder {
  std::vector<SizeChoice> choices;  // At least one, from the smallest up.
  BudgetShare share{};
  uint64_t copies = 1;           // Materials that are the same, and so get one size.
  std::optional<size_t> held{};  // The choice that it was built with.
};

[[nodiscard]] uint64_t least_gpu_bytes(const std::vector<Bidder>& bidders);

// Each bidder's choice. `budget` is at least least_gpu_bytes(). Bidders keep what they hold, except for as
// few as must make room for the others.
[[nodiscard]] std::vector<size_t> allocate(const std::vector<Bidder>& bidders, uint64_t budget);

}  // namespace weft::batch
