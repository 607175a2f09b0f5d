#pragma once

#include "formats/container/sections.h"

namespace weft::container {

// Safe on any bytes. On success `model` points into `file`, every texel of every mip can be decoded
// without a read out of bounds, and no step of decoding can overflow.
Result read_model(Bytes file, Model& model);

}  // namespace weft::container
