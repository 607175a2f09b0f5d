#pragma once

#include "formats/container/model.h"

namespace weft::decoder {

// Replaces each of the channel's codes by the half float of its value.
void codes_to_halves(const container::StoredChannel& channel, std::array<uint16_t, 16>& codes);

}  // namespace weft::decoder
