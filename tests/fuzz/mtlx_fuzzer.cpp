#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "formats/mtlx/mtlx.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const weft::FileBytes bytes = std::as_bytes(std::span(data, size));
  try {
    weft::Notes notes;
    // Whatever it includes is itself again.
    const auto include = [&](const std::string&) {
      return weft::MtlxFile{"fuzz.mtlx", {bytes.begin(), bytes.end()}};
    };
    for (const weft::MtlxMaterial& material : weft::parse_mtlx(include(""), include, notes)) {
      if (!material.error.empty() && !material.error.starts_with("fuzz.mtlx: line ")) std::abort();
      for (const weft::MtlxTexture& texture : material.textures) {
        if (texture.channel && (*texture.channel < 0 || *texture.channel > 3)) std::abort();
      }
    }
  } catch (const std::runtime_error&) {
    // A refusal is a right answer.
  }
  return 0;
}
