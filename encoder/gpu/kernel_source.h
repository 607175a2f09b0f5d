#pragma once

#include "encoder/gpu/network_layout.h"
#include "gpu/source.h"

namespace weft::encoder {

// The kernels in kernels/, with one network's sizes as constants. It is the same for every card.
[[nodiscard]] gpu::Source kernel_source(const NetworkLayout& layout);

}  // namespace weft::encoder
