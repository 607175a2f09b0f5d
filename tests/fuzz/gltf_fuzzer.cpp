#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "import/gltf/model.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto read = [&](weft::ByteRange range) {
    if (range.offset + range.size > size) std::abort();
    const weft::Bytes bytes = std::as_bytes(std::span(data, size)).subspan(range.offset, range.size);
    return std::vector(bytes.begin(), bytes.end());
  };
  try {
    weft::Notes notes;
    weft::GltfModel model{weft::parse_gltf("fuzz.glb", size, read, notes), {}, {}};
    const std::vector<weft::MaterialSource> sets = weft::find_texture_sets(model, notes);
    for (const weft::SetBinding& binding : model.bindings) {
      if (binding.set >= sets.size() || sets[binding.set].maps.empty()) std::abort();
    }
  } catch (const std::runtime_error&) {
    // A refusal is a right answer.
  }
  return 0;
}
