#pragma once

#include "bench/generated.h"
#include "codes/decoded_file.h"
#include "encoder/encoder.h"
#include "tests/support/texels.h"

namespace weft::test {

inline encoder::EncodeOptions quick(int epochs, const std::string& shape = "") {
  encoder::EncodeOptions options;
  options.fit.epochs = epochs;
  options.shape = shape;
  return options;
}

inline std::vector<Image> decoded_images(const encoder::Encoded& encoded, int mip = 0) {
  return encoder::DecodedFile(encoded.file).images(mip);
}

inline double bpp_of(const Material& material, const encoder::Encoded& encoded) {
  return 8.0 * static_cast<double>(encoded.file.size()) / material.width / material.height;
}

inline bool any_has(const std::vector<std::string>& messages, const std::string& part) {
  return std::any_of(messages.begin(), messages.end(),
                     [&](const std::string& text) { return text.find(part) != std::string::npos; });
}

// One float channel from value(x, y).
template <class Value>
Image float_image(int width, int height, const Value& value) {
  Image image(width, height, 1, SampleType::f32);
  for (int i = 0; i < width * height; ++i) image.set(i % width, i / width, 0, value(i % width, i / width));
  return image;
}

}  // namespace weft::test
