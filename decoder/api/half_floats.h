// The values that BC6H holds.
#pragma once

#include "formats/container/model.h"

namespace weft::decoder {

// The bits of the nearest finite half float that is not negative.
[[nodiscard]] uint16_t to_unsigned_half(float value);

// Replaces each of the channel's codes by the half float of its value.
void codes_to_halves(const container::Channel& channel, std::array<uint16_t, 16>& codes);

}  // namespace weft::decoder
