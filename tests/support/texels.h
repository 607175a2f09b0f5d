// Small images and materials, written out as numbers.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "material/mips.h"

namespace weft::test {

using Samples = std::vector<int>;

inline float largest_sample(SampleType type) { return type == SampleType::u16 ? 65535 : 255; }

// `samples` repeats until the image is full.
inline Image image_of(int width, int height, int channels, const Samples& samples,
                      SampleType type = SampleType::u8) {
  Image image(width, height, channels, type);
  for (int i = 0; i < width * height * channels; ++i) {
    const float value = static_cast<float>(samples[i % samples.size()]) / largest_sample(type);
    image.set(i / channels % width, i / channels / width, i % channels, value);
  }
  return image;
}

// Each sample is the top byte of the next number from a linear congruential generator.
inline Image noise_image(int width, int height, int channels, uint32_t seed = 1,
                         SampleType type = SampleType::u8) {
  Samples samples(static_cast<size_t>(width) * height * channels);
  for (int& sample : samples) {
    seed = 1664525 * seed + 1013904223;
    sample = static_cast<int>(seed >> (type == SampleType::u16 ? 16 : 24));
  }
  return image_of(width, height, channels, samples, type);
}

inline Samples texel_at(const Image& image, int x = 0, int y = 0) {
  Samples samples(image.channels());
  for (int c = 0; c < image.channels(); ++c)
    samples[c] = static_cast<int>(std::lround(image.at(x, y, c) * largest_sample(image.type())));
  return samples;
}

inline Samples samples_of(const Image& image) {
  Samples samples;
  for (int i = 0; i < image.width() * image.height(); ++i) {
    for (const int sample : texel_at(image, i % image.width(), i / image.width())) samples.push_back(sample);
  }
  return samples;
}

inline Map map_of(const std::string& name, const std::vector<Role>& roles, const Image& image) {
  Map map;
  map.name = name;
  for (const Role role : roles) map.channels.push_back({role, role == Role::color});
  map.levels = {image};
  return map;
}

inline Material with_mips(const std::vector<Map>& maps) {
  Material material;
  material.name = "wall";
  material.width = maps.front().levels.front().width();
  material.height = maps.front().levels.front().height();
  material.maps = maps;
  build_mips(material);
  return material;
}

// Passes if `action` throws an error with all of `parts` in its message.
template <class Action>
testing::AssertionResult fails_with(Action action, const std::vector<std::string>& parts) {
  try {
    static_cast<void>(action());
  } catch (const std::exception& error) {
    for (const std::string& part : parts) {
      if (std::string(error.what()).find(part) == std::string::npos) {
        return testing::AssertionFailure() << "no \"" << part << "\" in: " << error.what();
      }
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace weft::test
