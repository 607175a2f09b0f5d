// The parts of compress's JSON that batch shares.
#pragma once

#include "pipeline/compress/compress.h"
#include "pipeline/json_report.h"

namespace weft {

[[nodiscard]] Report material_report(const MaterialResult& result);
void add_device_report(const encoder::DeviceChoice& choice, Report& report);

}  // namespace weft
