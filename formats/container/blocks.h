// The sizes of BCn data, and the section that keeps a map as BCn. A format is the n of its name.
#pragma once

#include "formats/container/sections.h"

namespace weft::container {

inline constexpr Tag kBlocksTag{'B', 'L', 'K', 'S'};
// The format, then zeros.
inline constexpr size_t kBlocksHeaderBytes = 16;
inline constexpr int kBlockSide = 4;

// BC2 is not one: BC3 does more in the same bytes.
[[nodiscard]] constexpr bool is_block_format(unsigned format) {
  return format == 1 || (format >= 3 && format <= 7);
}

[[nodiscard]] constexpr size_t block_bytes(unsigned format) { return format == 1 || format == 4 ? 8 : 16; }
[[nodiscard]] constexpr int blocks_along(int texels) { return (texels + kBlockSide - 1) / kBlockSide; }

// Blocks in the mips from `first` up to but not including `end`, which may lie past the 1x1 mip.
[[nodiscard]] size_t block_count(int width, int height, int first = 0, int end = kMaxMips);

[[nodiscard]] size_t blocks_section_size(const Model& model, unsigned format);
Result check_blocks_section(const Model& model, const Section& section);

}  // namespace weft::container
