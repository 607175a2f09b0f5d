// Works out from a normal map's texels how it stores its vectors. A map with no convention is in object
// space.
#pragma once

#include <string_view>

#include "formats/notes.h"
#include "material/material.h"

namespace weft {

// Whether most texels are vectors of about unit length that point out of the surface.
[[nodiscard]] bool looks_like_normals(const Image& image);

// Deals with normals stored as -1 to 1 or without Z. `map.levels` holds just the supplied levels.
void tidy_normals(Map& map, std::string_view subject, Notes& notes);

// A decoder knows only the range of Z over all mips, from which it chooses between BC5 and BC7. This names
// the format where that choice would be wrong.
void settle_normal_blocks(Map& map, Notes& notes);

}  // namespace weft
