#pragma once

#include <string>

#include "formats/image/image_codec.h"

namespace weft {

// A FallbackReader that opens the OpenImageIO module beside the program, once.
[[nodiscard]] const ImageCodec* openimageio_reader(std::string& error);

}  // namespace weft
