// The header of a DDS file, in its Direct3D 9 and DX10 forms. Every DDS file is read through this.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/image/packed_texels.h"

namespace weft {

// How a file holds its texels.
struct DdsFormat {
  uint32_t blocks = 0;  // The n of BCn, or 0 if `texels` describes them.
  bool srgb = false;
  bool is_signed = false;
  std::string_view swizzle = {};  // As in BlockTexture.
  TexelLayout texels = {};
  StoredAlpha alpha = StoredAlpha::straight;
};

struct DdsHeader {
  DdsFormat format;
  int width = 0;
  int height = 0;
  uint32_t mips = 1;    // As stated, which may be more than the file holds.
  uint32_t pitch = 0;   // The bytes in a row of mip 0, or in all of it, or 0. No flag says which reliably.
  FileBytes data = {};  // All that follows the header.
};

// Refuses what is not one flat image in a known format. Errors give only the cause.
[[nodiscard]] DdsHeader parse_dds_header(FileBytes file);

// For a file of blocks. It takes the older, shorter form wherever that can name the format, since more
// programs read it.
[[nodiscard]] std::vector<std::byte> encode_dds_header(const DdsHeader& header, uint32_t top_mip_bytes);

}  // namespace weft
