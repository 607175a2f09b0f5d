#pragma once

#include "pipeline/batch/batch.h"
#include "pipeline/batch/plan/item.h"
#include "pipeline/compress/survey.h"

namespace weft::batch {

struct Survey {
  std::vector<SizeChoice> choices;
  std::string error{};  // If there are none.
};

// survey_material() for each item, which must have its key. The cache keeps the results, except in a dry run.
[[nodiscard]] std::vector<Survey> survey_items(const std::vector<const Item*>& items,
                                               const BatchRequest& request, const BatchObserver& observer);

}  // namespace weft::batch
