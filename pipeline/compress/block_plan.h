// What BCn asks of a compression.
#pragma once

#include "encoder/encoder.h"
#include "pipeline/blocks/block_set.h"

namespace weft {

// With `match`, gives every map that set's PSNR as its floor, in place of the material's own budget or
// target. Reserves a section for each map that is kept as BCn, so `material` must outlive `options`.
// Returns warnings.
std::vector<std::string> plan_blocks(std::optional<BlockSet> match, Material& material,
                                     encoder::EncodeOptions& options);

}  // namespace weft
