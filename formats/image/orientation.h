#pragma once

#include "formats/files.h"
#include "material/image.h"

namespace weft {

// How a file lays its texels out.
struct Orientation {
  bool from_right = false;
  bool from_bottom = false;
  bool by_columns = false;
};

// `stored` with rows from the top and texels from the left.
[[nodiscard]] Image upright(Image stored, Orientation orientation);

// Viewers follow a photograph's Exif orientation, and engines do not. Warns if `exif` asks for a turn.
void note_exif_orientation(FileBytes exif, Notes& notes);

}  // namespace weft
