// Image files of one to four channels: grey, grey and alpha, RGB or RGBA. Values are written as they
// are, with no colour tags. Errors are std::runtime_error.
#pragma once

#include <cstddef>
#include <vector>

#include "material/image.h"

namespace weft {

// 8 or 16 bits, as the image has. Floats are clamped to 0 to 1 and take 16 bits.
[[nodiscard]] std::vector<std::byte> encode_png(const Image& image);

// 32-bit floats with ZIP compression, from any sample type.
[[nodiscard]] std::vector<std::byte> encode_exr(const Image& image);

}  // namespace weft
