#pragma once

#include "material/material.h"

namespace weft {

// Completes every map's chain. Each map has mip 0 at the material's size; a level that is missing or
// empty is filtered from the nearest supplied level above it. Cut-outs keep their coverage.
void build_mips(Material& material);

}  // namespace weft
