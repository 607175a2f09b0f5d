#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "import/manifest/manifest.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    weft::Notes notes;
    for (auto& material :
         weft::describe_manifest(std::as_bytes(std::span(data, size)), "fuzz.json", "fuzz", notes)) {
      for (weft::MapSource& source : material.maps) {
        // Loading indexes the channels by the swizzle's letters.
        weft::LevelSource& top = source.levels.front();
        if (top.mip != 0 || source.map.channels.size() != (top.swizzle.empty() ? 4 : top.swizzle.size()))
          std::abort();
        top.info.channels = 3;
      }
      weft::place_manifest_channels(material);
    }
  } catch (const std::runtime_error&) {
    // A refusal is a right answer.
  }
  return 0;
}
