// DDS files of BCn blocks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace weft {

struct BlockTexture {
  uint32_t format = 0;  // The n of BCn.
  bool srgb = false;
  bool is_signed = false;
  int width = 0;
  int height = 0;
  int mips = 0;
  std::vector<uint8_t> blocks;  // Each mip in turn.

  // Where a mip starts in `blocks`, or with `mips` where they end.
  [[nodiscard]] size_t offset(int mip) const;
  [[nodiscard]] std::span<const uint8_t> level(int mip) const {
    return std::span(blocks).subspan(offset(mip), offset(mip + 1) - offset(mip));
  }
};

// Such as "BC6H".
[[nodiscard]] std::string block_format_name(uint32_t format);

// With the older, shorter header wherever that can name the format, since more programs read it.
[[nodiscard]] std::vector<std::byte> encode_dds(const BlockTexture& texture);

// Errors are std::runtime_error, and give only the cause.
[[nodiscard]] BlockTexture parse_dds(std::span<const std::byte> file);

}  // namespace weft
