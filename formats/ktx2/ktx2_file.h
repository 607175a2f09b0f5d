// KTX 2.0 files of BCn blocks.
#pragma once

#include "formats/dds/dds_file.h"

namespace weft {

// Each mip is one zstd frame. Throws std::invalid_argument for signed blocks and for BC2.
[[nodiscard]] std::vector<std::byte> encode_ktx2(const BlockTexture& texture);

}  // namespace weft
