#pragma once

#include "import/image_probe.h"
#include "import/source.h"

namespace weft {

// Reads the headers that are not yet read, and from them sets the material's size, if it has none,
// and its estimates. Whatever would stop it from loading sets its error.
void read_headers(MaterialSource& material, const HeaderReader& read_header, Notes& notes);

}  // namespace weft
