// DDS files of BCn blocks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "material/image.h"

namespace weft {

struct DdsHeader;

struct BlockTexture {
  uint32_t format = 0;  // The n of BCn.
  bool srgb = false;
  bool is_signed = false;
  int width = 0;
  int height = 0;
  int mips = 0;
  std::vector<uint8_t> blocks;  // Each mip in turn.
  // These two are read and never written. A swizzle has the places of R, G and B among the blocks' channels,
  // and a final Z is a normal's, which the other two imply.
  std::string_view swizzle = {};
  bool premultiplied = false;

  // Where a mip starts in `blocks`, or with `mips` where they end.
  [[nodiscard]] size_t offset(int mip) const;
  [[nodiscard]] std::span<const uint8_t> level(int mip) const {
    return std::span(blocks).subspan(offset(mip), offset(mip + 1) - offset(mip));
  }
};

// RGBA, with each channel in its place and with straight alpha.
[[nodiscard]] Image decode_level(const BlockTexture& texture, int mip);

// Such as "BC6H".
[[nodiscard]] std::string block_format_name(uint32_t format);

[[nodiscard]] std::vector<std::byte> encode_dds(const BlockTexture& texture);

// Errors are std::runtime_error, and give only the cause.
[[nodiscard]] BlockTexture parse_dds(std::span<const std::byte> file);
// The first `mips` of a file of blocks.
[[nodiscard]] BlockTexture read_block_texture(const DdsHeader& header, int mips);

}  // namespace weft
