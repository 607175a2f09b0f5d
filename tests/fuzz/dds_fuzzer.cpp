#include <stdexcept>

#include "formats/bcn/block_decoder.h"
#include "formats/container/blocks.h"
#include "formats/dds/dds_file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    const weft::BlockTexture texture = weft::parse_dds(std::as_bytes(std::span(data, size)));
    const std::span<const uint8_t> last = texture.level(texture.mips - 1);
    for (size_t at = 0; at < last.size(); at += weft::container::block_bytes(texture.format))
      static_cast<void>(weft::bcn::decode_block(texture.format, texture.is_signed, &last[at]));
  } catch (const std::runtime_error&) {
    // A refusal is a right answer.
  }
  return 0;
}
