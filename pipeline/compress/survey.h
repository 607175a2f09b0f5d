// The sizes that a material could have, and the error to expect of each, without training it.
#pragma once

#include "pipeline/compress/compress.h"

namespace weft {

struct SizeChoice {
  uint32_t gpu_bytes = 0;  // The most that it takes.
  float bpp = 0;           // Of its file, less the maps that are kept plain or as BCn.
  float error = 0;         // Squared, and summed over the texels of mip 0.
};

// Whether the options or the material state a size, and not a quality or nothing.
[[nodiscard]] bool has_own_size(const MaterialSource& source, const CompressOptions& options);

// From the smallest up. A material that has its own size has just that. Any other gets a choice by
// CompressOptions::gpu_bytes. Throws as a MaterialJob does.
[[nodiscard]] std::vector<SizeChoice> survey_material(const MaterialSource& source,
                                                      const CompressOptions& options);

}  // namespace weft
