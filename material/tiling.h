#pragma once

#include <array>
#include <span>

#include "material/material.h"

namespace weft {

// Across, then down: `clamp` only where a map's opposite edges differ by more than any nearby lines inside it
// do. Looks at mip 0, and the maps' sizes may differ.
[[nodiscard]] std::array<Wrap, 2> measure_wrap(std::span<const Map> maps);

}  // namespace weft
