#pragma once

#include <gtest/gtest.h>

#include <memory>
#include <vector>

#include "weft/decoder.h"

namespace weft::test {

using OpenMaterial = std::unique_ptr<weft_material, decltype(&weft_close)>;

inline OpenMaterial open_material(const std::vector<uint8_t>& file, weft_target target = WEFT_TARGET_BEST) {
  weft_material* material = nullptr;
  weft_error error;
  EXPECT_EQ(weft_open(file.data(), file.size(), target, &material, &error), WEFT_OK) << error.message;
  return {material, weft_close};
}

inline weft_region whole_mip(const OpenMaterial& material, int mip) {
  weft_region region{};
  EXPECT_EQ(weft_get_mip_region(material.get(), mip, &region), WEFT_OK);
  return region;
}

template <class Sample>
std::vector<Sample> decode(const OpenMaterial& material, const weft_region& region) {
  std::vector<Sample> samples(static_cast<size_t>(region.width) * region.height * region.channel_count);
  const auto format = static_cast<weft_format>(sizeof(Sample) / 2);
  EXPECT_EQ(weft_decode(material.get(), &region, format, samples.data(), 0, samples.size() * sizeof(Sample)),
            WEFT_OK);
  return samples;
}

}  // namespace weft::test
