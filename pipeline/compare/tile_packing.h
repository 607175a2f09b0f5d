// One tile of the page's texels as text, with no loss at 8 bits. page/tiles.js undoes this.
#pragma once

#include <string>

#include "pipeline/blocks/code_planes.h"

namespace weft {

inline constexpr int kPageTileSide = 64;

// The tile's part of each of `planes`. A codec's may be predicted from the source, whose own `source` is
// null.
[[nodiscard]] std::string packed_tile(const CodePlanes& planes, const CodePlanes* source, int column,
                                      int row);

// Any other bytes, of which there is at least one, for the same script's inflate().
[[nodiscard]] std::string packed_bytes(std::vector<uint8_t> bytes);

}  // namespace weft
