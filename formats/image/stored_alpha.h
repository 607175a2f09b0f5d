// One treatment of alpha for every image format.
#pragma once

#include <cstdint>

#include "formats/image/image_codec.h"

namespace weft {

// What an image's alpha is wanted for. It settles what a file leaves open.
enum class AlphaUse : uint8_t {
  unknown,
  opacity,  // Colours that are premultiplied only by custom are divided, if their values allow it.
  data,     // Spare bits count, even if they are all zero.
};

// Leaves the image with straight alpha, or with none where the channel turns out to be something else.
void straighten_alpha(StoredImage& stored, AlphaUse use);

}  // namespace weft
