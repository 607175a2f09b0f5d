#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "formats/texture_set/texture_set.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const weft::FileBytes bytes = std::as_bytes(std::span(data, size));
  try {
    weft::Notes notes;
    for (const weft::TextureSetLayer& layer :
         weft::parse_texture_set(bytes, "fuzz.texture_set.json", notes)) {
      if (layer.image.empty()) std::abort();
    }
  } catch (const std::runtime_error&) {
    // A refusal is a right answer.
  }
  return 0;
}
