#pragma once

#include "formats/source.h"

namespace weft {

// Reads the headers that are not yet read, and from them sets the material's size, if it has none,
// and its estimates. Whatever would stop it from loading sets its error.
void read_headers(MaterialSource& material, Notes& notes);

}  // namespace weft
