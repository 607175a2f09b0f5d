// OpenImageIO 2.4 knows few of the names that DDS has for its formats, and none of the deeper ones.
#pragma once

#include <OpenImageIO/typedesc.h>

#include <optional>
#include <vector>

#include "formats/image/image_codec.h"

namespace weft {

// Mip 0 of a file that is not block-compressed.
struct PlainDds {
  uint32_t width = 0;
  uint32_t height = 0;
  int channels = 0;
  OIIO::TypeDesc type;
  std::string_view swizzle;  // Empty if the channels are in order.
  Bytes texels;
};

// Nothing for a format that is left to OpenImageIO. Refuses what is not one flat image.
[[nodiscard]] std::optional<PlainDds> find_plain_dds(Bytes file);

// A copy of the file that names its block format in a way that OpenImageIO knows.
[[nodiscard]] std::vector<std::byte> with_known_dds_format(Bytes file);

}  // namespace weft
