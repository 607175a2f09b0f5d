#pragma once

#include "decoder/kernels/network.h"

namespace weft::decoder {

// The definition of decoding, which every other decoder is tested against. Writes a 16-bit code for
// each of the network's outputs at the texel (x, y) of the mip `depth` below the tier's first.
void run_network(const TierNetwork& network, int depth, int x, int y, uint16_t* codes);

}  // namespace weft::decoder
