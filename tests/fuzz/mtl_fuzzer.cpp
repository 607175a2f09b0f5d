#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "formats/mtl/mtl.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const weft::FileBytes bytes = std::as_bytes(std::span(data, size));
  try {
    weft::Notes notes;
    for (const weft::MtlMaterial& material : weft::parse_mtl(bytes, "fuzz.mtl", notes)) {
      if (!material.error.empty() && !material.error.starts_with("fuzz.mtl: line ")) std::abort();
      for (const weft::MtlMap& map : material.maps) {
        if (map.channel && (*map.channel < 0 || *map.channel > 3)) std::abort();
      }
    }
  } catch (const std::runtime_error&) {
    // A refusal is a right answer.
  }
  return 0;
}
