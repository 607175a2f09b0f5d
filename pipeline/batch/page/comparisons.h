// The whole pages of `weft compare`, for the few materials that are worth their size.
#pragma once

#include "pipeline/batch/batch.h"
#include "pipeline/batch/plan/item.h"

namespace weft::batch {

inline constexpr std::string_view kComparisonFolder = ".weft-batch/comparisons/";

// Of a row that has a file: a JSON object.
[[nodiscard]] std::string_view review_of(const Row& row);
// It changes with the material's file, so a page of that name is up to date.
[[nodiscard]] std::string comparison_name(const Row& row);

// Writes the pages that the request's worst materials lack, and removes those of files that are no more. A
// page that cannot be made adds to the result's errors.
void update_comparisons(const BatchRequest& request, const std::vector<Item>& items,
                        const BatchObserver& observer, BatchResult& result);

}  // namespace weft::batch
