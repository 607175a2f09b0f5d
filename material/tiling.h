#pragma once

#include <array>
#include <span>

#include "material/material.h"

namespace weft {

// Across, then down: `repeat` where the maps' opposite edges continue each other about as smoothly as
// their neighbouring lines do. Looks at mip 0, and the maps' sizes may differ.
[[nodiscard]] std::array<Wrap, 2> measure_wrap(std::span<const Map> maps);

}  // namespace weft
