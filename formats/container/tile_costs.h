// What a tiled model's texels hold, and cost to decode.
#pragma once

#include "formats/container/model.h"

namespace weft::container {

// The planes that synthesis runs for a cell of the tier: those of its richest corner.
[[nodiscard]] int cell_planes(const TierLayout& layout, const ClassTable& table, int x, int y);

// Over the texels of mip 0, in a model of either format that has a network and its first tier.
[[nodiscard]] double mean_multiply_adds(const Model& model);

}  // namespace weft::container
