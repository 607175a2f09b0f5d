#pragma once

#include "pipeline/compare/compare.h"
#include "pipeline/json_report.h"

namespace weft {

// The `rows` of --json, which the page shows too.
[[nodiscard]] Report rows_report(const Comparison& comparison);

}  // namespace weft
