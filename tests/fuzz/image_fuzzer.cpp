// Every image format. A file with no signature is read as TGA.
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <vector>

#include "formats/image/image_reader.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const weft::FileBytes bytes = std::as_bytes(std::span(data, size));
  weft::ImageSource source("input.tga");
  source.bytes = std::make_shared<const std::vector<std::byte>>(bytes.begin(), bytes.end());
  try {
    const weft::ImageInfo info = weft::probe_image(source);
    // A few bytes can hold a large, plain image, which takes long and tries nothing more.
    if (info.width * info.height > 1 << 16) return 0;
    weft::Notes notes;
    const weft::Image image = weft::read_image(source, weft::AlphaUse::opacity, notes);
    if (image.width() != info.width || image.height() != info.height || image.type() != info.type)
      std::abort();
  } catch (const std::runtime_error&) {
    // A refusal is a right answer.
  }
  return 0;
}
