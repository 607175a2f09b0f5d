#pragma once

#include "formats/container/sections.h"

namespace weft::container {

// Safe on any bytes. On success `model` points into `file`, every texel of every mip can be decoded
// without a read out of bounds, and no step of decoding can overflow.
Result read_model(Bytes file, Model& model);

// The same from a table that has been read. A tier that is not loaded is left unattached, and an optional
// section that is not loaded is ignored.
Result read_model(const Sections& sections, Model& model);

// Checks a tier's bytes, of the right size, against what the model says of them.
Result check_tier(const Model& model, Tier tier, Bytes data);

// The length of the shortest start of the file that read_model accepts.
[[nodiscard]] uint64_t base_size(const Sections& sections);

}  // namespace weft::container
