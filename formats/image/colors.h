// From the ways in which files store colour to grey or RGB with straight alpha.
#pragma once

#include <string_view>

#include "formats/notes.h"
#include "material/image.h"

namespace weft {

// Divides every other channel by the last. Where that is zero, they stay as they are.
void divide_out_alpha(Image& image);
// The texels that are not opaque, and that dividing would take well past white.
[[nodiscard]] size_t count_brighter_than_alpha(const Image& image);

// `palette` is one row. `indices` has 8 or 16 bits, and a second channel there becomes alpha, at the
// palette's depth. An index past the palette is a damaged file of `format`.
[[nodiscard]] Image look_up_palette(const Image& indices, const Image& palette, std::string_view format);

// Two channels as red and green, since they would be taken for grey and alpha.
[[nodiscard]] Image pair_as_rgb(Image pair);

// `inks` is C, M, Y, K and perhaps alpha. If `inverted`, 1 is no ink.
[[nodiscard]] Image rgb_from_cmyk(const Image& inks, bool inverted, Notes& notes);

}  // namespace weft
