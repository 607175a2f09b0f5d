// Cut-outs. A texel is covered when its opacity is at least the cutoff.
#pragma once

#include "material/image.h"

namespace weft {

// The share of texels that are covered.
[[nodiscard]] double coverage(const Image& image, int channel, float cutoff);

// Bends a mip's opacities so that `target` of its texels are covered. Clear and solid texels stay so.
// A mip of under 16 texels is too coarse to hold a share, and is left alone.
void keep_coverage(Image& mip, int channel, float cutoff, double target);

// Whether there are clear and solid texels, and little between them.
[[nodiscard]] bool looks_cut_out(const Image& image, int channel);

}  // namespace weft
