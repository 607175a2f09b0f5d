// Outputs that no material has now.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "pipeline/batch/batch.h"
#include "pipeline/batch/output_tree.h"
#include "pipeline/batch/plan/plan.h"

namespace weft::batch {

// Lists them in `result`, or removes them if the request says so. An output whose source only may be gone is
// not among them. Returns warnings.
[[nodiscard]] Notes settle_stale_outputs(const BatchRequest& request, const Plan& plan,
                                         std::vector<std::filesystem::path> expected,
                                         const OutputTree& outputs, BatchResult& result);

}  // namespace weft::batch
