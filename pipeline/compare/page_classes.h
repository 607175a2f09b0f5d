// Each tile's class, for page/classes.js.
#pragma once

#include "formats/container/model.h"
#include "pipeline/json_report.h"

namespace weft {

// An entry for each tier that has classes, so none for a file of format 1.
[[nodiscard]] Report page_classes(const container::Model& model);

}  // namespace weft
