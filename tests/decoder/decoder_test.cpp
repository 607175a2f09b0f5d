#include <cmath>
#include <set>
#include <thread>

#include "tests/decoder/tight_model.h"
#include "tests/support/open_material.h"

extern "C" int first_sample_from_c(const void* file, size_t size);

namespace weft::test {
namespace {

std::vector<weft_target> vector_targets() {
  std::vector<weft_target> targets;
  for (const weft_target target :
       {WEFT_TARGET_AVX2, WEFT_TARGET_AVX512_VNNI, WEFT_TARGET_NEON, WEFT_TARGET_NEON_DOT}) {
    if (weft_target_supported(target) != 0) targets.push_back(target);
  }
  return targets;
}

// One 4-bit field, whose four records are 0, 15, 0 and 15, goes straight to the output.
std::vector<uint8_t> ramp_file() {
  using namespace container;
  Model model;
  model.name = "ramp";
  model.width = model.height = 4;
  model.repeats = {true, false};
  model.maps.push({"height", 1, SourceType::u16});
  model.channels.push({WEFT_ROLE_HEIGHT, false, Storage::network, Curve::linear, 0, kCodeMax, -2, 8});
  model.shape.fine.push({1, 2});
  model.shape.hidden.push(8);
  const WeightLayout layout = weight_layout(model.shape, 1);
  std::vector<uint8_t> set(layout.size);
  for (const LayerLayout& layer : layout.layers) {
    for (int row = 0; row < layer.rows; ++row) store(&set[layer.rescale_offset(0, row)], Rescale{514, 0, 1});
  }
  set[layout.layers[1].weights] = 1;
  store<int32_t>(&set[layout.layers[1].biases], 128);
  std::vector<uint8_t> latents(kAlignment);
  latents[1] = latents[3] = 15;
  model.weight_sets.push(set);
  model.tiers.push({0, 3, 0, latents});
  return write_model(model);
}

TEST(Decoder, GivesARampThatWasWorkedOutByHand) {
  const std::vector<uint8_t> file = ramp_file();
  const OpenMaterial material = open_material(file);
  // Texel centres lie at 1/8, 3/8, 5/8 and 7/8 of the way to 255.
  EXPECT_EQ(decode<uint8_t>(material, {0, 0, 3, 4, 1, 0, 1}), (std::vector<uint8_t>{32, 96, 159, 223}));
  EXPECT_EQ(decode<uint16_t>(material, whole_mip(material, 1)),
            (std::vector<uint16_t>{64 * 257, 191 * 257, 64 * 257, 191 * 257}));
  EXPECT_FLOAT_EQ(decode<float>(material, whole_mip(material, 2))[0], -2 + 8 * 128 / 255.0F);
  EXPECT_EQ(first_sample_from_c(file.data(), file.size()), 32);
}

// Two tiles side by side. The first has one plane of zeros, and the second none. Its first field, blended,
// goes straight to the output.
std::vector<uint8_t> half_empty_file() {
  using namespace container;
  Model model;
  model.format_version = 2;
  model.width = 32;
  model.height = 4;
  model.maps.push({"height", 1, SourceType::u16});
  model.channels.push({.storage = Storage::network, .max_code = kCodeMax});
  model.shape = {{}, {}, 8, {}, true, true};
  model.shape.fine.push({1, 2});
  model.shape.hidden.push(8);
  const WeightLayout layout = weight_layout(model.shape, 1);
  std::vector<uint8_t> set(layout.size);
  for (const LayerLayout& layer : layout.layers) {
    for (int row = 0; row < layer.rows; ++row) store(&set[layer.rescale_offset(0, row)], Rescale{2, 0, 1});
  }
  set[layout.layers[1].weights] = 1;
  store<int32_t>(&set[layout.layers[1].biases], 1000);
  model.weight_sets.push(set);
  std::vector<uint8_t> first(2 * kAlignment);
  first[kSliceBytes] = 1;
  const std::vector<uint8_t> rest(16);
  model.tiers.push({0, 3, 0, first, true, {0, 1, 1, 1}, 1});
  model.tiers.push({3, 3, kNoWeights, rest});
  return write_model(model);
}

TEST(Decoder, FadesBetweenTilesAndWrapsAsWorkedOutByHand) {
  const std::vector<uint8_t> file = half_empty_file();
  const OpenMaterial material = open_material(file);
  // A field of 0 is -15, which blends to -120, and one that is absent is 0. The last cell ends on record 0.
  EXPECT_EQ(decode<uint16_t>(material, whole_mip(material, 2)),
            (std::vector<uint16_t>{880, 880, 880, 940, 1000, 1000, 1000, 940}));
  EXPECT_EQ(decode<uint16_t>(material, {0, 11, 0, 6, 1, 0, 1}),
            (std::vector<uint16_t>{880, 895, 925, 955, 985, 1000}));
}

TEST(Decoder, DescribesTheMaterial) {
  const std::vector<uint8_t> file = ramp_file();
  const OpenMaterial material = open_material(file);
  weft_material_info info;
  weft_map_info map;
  weft_channel_info channel;
  ASSERT_EQ(weft_get_material_info(material.get(), &info), WEFT_OK);
  ASSERT_EQ(weft_get_map_info(material.get(), 0, &map), WEFT_OK);
  ASSERT_EQ(weft_get_channel_info(material.get(), 0, &channel), WEFT_OK);
  EXPECT_STREQ(info.name, "ramp");
  EXPECT_STREQ(map.name, "height");
  EXPECT_EQ(
      std::vector({info.width, info.mip_count, info.map_count, info.wrap_x, info.wrap_y, map.source_format,
                   channel.role}),
      std::vector<uint32_t>({4, 3, 1, WEFT_WRAP_REPEAT, WEFT_WRAP_CLAMP, WEFT_FORMAT_U16, WEFT_ROLE_HEIGHT}));
  EXPECT_EQ(std::vector({channel.min_value, channel.max_value, map.alpha_cutoff}),
            std::vector<float>({-2, 6, -1}));
  EXPECT_EQ(weft_get_map_info(material.get(), 1, &map), WEFT_ERROR_OUT_OF_RANGE);
  EXPECT_EQ(weft_get_channel_info(material.get(), UINT32_MAX, &channel), WEFT_ERROR_OUT_OF_RANGE);
}

TEST(Decoder, EveryVectorTargetGivesTheSpecificationsBits) {
  if (vector_targets().empty()) GTEST_SKIP() << "this processor has no vector target";
  std::set<uint16_t> codes_seen;
  for (uint32_t seed = 0; seed < 44; ++seed) {
    const RandomModel random(seed, seed < 30 ? 1 : 2);
    const std::vector<uint8_t> file = random.file();
    const OpenMaterial scalar = open_material(file, WEFT_TARGET_SCALAR);
    for (int mip = 0; mip < random.model.mip_count(); ++mip) {
      const std::vector<uint16_t> wanted = decode<uint16_t>(scalar, whole_mip(scalar, mip));
      std::vector<uint8_t> bytes(wanted.size());
      std::transform(wanted.begin(), wanted.end(), bytes.begin(), container::code_to_8_bits);
      if (mip == 0) codes_seen.insert(wanted.begin(), wanted.end());
      for (const weft_target target : vector_targets()) {
        ASSERT_EQ(decode<uint16_t>(open_material(file, target), whole_mip(scalar, mip)), wanted)
            << weft_target_name(target) << ", seed " << seed << ", mip " << mip;
        ASSERT_EQ(decode<uint8_t>(open_material(file, target), whole_mip(scalar, mip)), bytes)
            << weft_target_name(target) << ", seed " << seed;
      }
    }
  }
  EXPECT_GT(codes_seen.size(), 30000U) << "outputs that all saturate would hide errors";
}

TEST(Decoder, SumsAtTheLimitsOf16BitsStillGiveTheSpecificationsBits) {
  if (vector_targets().empty()) GTEST_SKIP() << "this processor has no vector target";
  std::set<uint16_t> codes_seen;
  for (uint32_t seed = 0; seed < 45; ++seed) {
    const TightModel tight(seed);
    const std::vector<uint8_t> file = tight.file();
    const OpenMaterial scalar = open_material(file, WEFT_TARGET_SCALAR);
    for (int mip = 0; mip < tight.model.mip_count(); ++mip) {
      const std::vector<uint16_t> wanted = decode<uint16_t>(scalar, whole_mip(scalar, mip));
      if (mip == 1) codes_seen.insert(wanted.begin(), wanted.end());
      for (const weft_target target : vector_targets()) {
        ASSERT_EQ(decode<uint16_t>(open_material(file, target), whole_mip(scalar, mip)), wanted)
            << weft_target_name(target) << ", seed " << seed << ", mip " << mip;
      }
    }
  }
  EXPECT_GT(codes_seen.size(), 20000U) << "outputs that all saturate would hide errors";
}

template <class Sample>
void expect_regions_to_match_the_mip(RandomModel& random, const OpenMaterial& material) {
  const weft_region mip = whole_mip(material, random.between(0, std::min(2, random.model.mip_count() - 1)));
  const std::vector<Sample> all = decode<Sample>(material, mip);
  const auto part_of = [&](uint32_t size, uint32_t& first, uint32_t& count) {
    first = random.between(0, static_cast<int>(size) - 1);
    count = random.between(1, static_cast<int>(size - first));
  };
  weft_region region = mip;
  part_of(mip.width, region.x, region.width);
  part_of(mip.height, region.y, region.height);
  part_of(mip.channel_count, region.first_channel, region.channel_count);
  std::vector<Sample> wanted;
  for (uint32_t i = 0; i < region.width * region.height; ++i) {
    const Sample* texel =
        &all[((region.y + i / region.width) * mip.width + region.x + i % region.width) * mip.channel_count];
    wanted.insert(wanted.end(), texel + region.first_channel,
                  texel + region.first_channel + region.channel_count);
  }
  EXPECT_EQ(decode<Sample>(material, region), wanted);

  std::vector<Sample> texel(mip.channel_count);
  ASSERT_EQ(weft_decode_texel(material.get(), mip.mip, region.x, region.y,
                              static_cast<weft_format>(sizeof(Sample) / 2), texel.data(),
                              texel.size() * sizeof(Sample)),
            WEFT_OK);
  EXPECT_TRUE(
      std::equal(texel.begin(), texel.end(), &all[(region.y * mip.width + region.x) * mip.channel_count]));
}

TEST(Decoder, RectanglesAndTexelsMatchTheWholeMipInEveryFormat) {
  for (uint32_t seed = 100; seed < 130; ++seed) {
    SCOPED_TRACE(seed);
    RandomModel random(seed, 1 + seed % 2);
    const std::vector<uint8_t> file = random.file();
    const OpenMaterial material = open_material(file);
    expect_regions_to_match_the_mip<uint8_t>(random, material);
    expect_regions_to_match_the_mip<uint16_t>(random, material);
    expect_regions_to_match_the_mip<float>(random, material);
  }
}

TEST(Decoder, RoundsCodesToTheNearestByte) {
  for (int code = 0; code <= container::kCodeMax; ++code) {
    ASSERT_EQ(container::code_to_8_bits(static_cast<uint16_t>(code)), std::lround(code / 257.0)) << code;
  }
}

TEST(Decoder, TakesAnyAlignmentAndLeavesTheBytesBetweenRows) {
  std::vector<uint8_t> shifted = ramp_file();
  shifted.insert(shifted.begin(), 0);
  weft_material* opened = nullptr;
  ASSERT_EQ(weft_open(&shifted[1], shifted.size() - 1, WEFT_TARGET_BEST, &opened, nullptr), WEFT_OK);
  const OpenMaterial material(opened, weft_close);
  std::vector<uint8_t> out(10, 7);
  const weft_region region = whole_mip(material, 1);
  ASSERT_EQ(weft_decode(opened, &region, WEFT_FORMAT_U16, &out[1], 5, 9), WEFT_OK);
  EXPECT_EQ(out, (std::vector<uint8_t>{7, 64, 64, 191, 191, 7, 64, 64, 191, 191}));
}

TEST(Decoder, RefusesBadArgumentsAndWritesNothing) {
  const std::vector<uint8_t> file = ramp_file();
  const OpenMaterial material = open_material(file);
  std::vector<uint8_t> out(16, 7);
  const auto status = [&](weft_region region, size_t stride = 0, size_t size = 16,
                          int format = WEFT_FORMAT_U8) {
    return weft_decode(material.get(), &region, static_cast<weft_format>(format), out.data(), stride, size);
  };
  EXPECT_EQ(status({3, 0, 0, 1, 1, 0, 1}), WEFT_ERROR_OUT_OF_RANGE);
  EXPECT_EQ(status({0, 1, 0, 4, 1, 0, 1}), WEFT_ERROR_OUT_OF_RANGE);
  EXPECT_EQ(status({0, 0, 2, 1, UINT32_MAX, 0, 1}), WEFT_ERROR_OUT_OF_RANGE);
  EXPECT_EQ(status({0, 0, 0, 1, 1, 1, 1}), WEFT_ERROR_OUT_OF_RANGE);
  EXPECT_EQ(status({0, 0, 0, 4, 4, 0, 1}, 0, 15), WEFT_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(status({0, 0, 0, 4, 3, 0, 1}, SIZE_MAX / 2 + 1), WEFT_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(status({0, 0, 0, 4, 4, 0, 1}, 3), WEFT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(status({0, 0, 0, 1, 1, 0, 1}, 0, 16, 3), WEFT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(status({0, 4, 4, 0, 0, 0, 1}), WEFT_OK);
  EXPECT_EQ(weft_decode_texel(nullptr, 0, 0, 0, WEFT_FORMAT_U8, out.data(), 16), WEFT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(out, std::vector<uint8_t>(16, 7));
}

TEST(Decoder, SaysWhyItCannotOpen) {
  std::vector<uint8_t> file = ramp_file();
  weft_material* material = nullptr;
  weft_error error;
  const weft_target foreign =
      weft_target_supported(WEFT_TARGET_NEON) != 0 ? WEFT_TARGET_AVX2 : WEFT_TARGET_NEON;
  EXPECT_EQ(weft_open(file.data(), file.size(), foreign, &material, &error), WEFT_ERROR_UNSUPPORTED_TARGET);
  EXPECT_EQ(weft_open(file.data(), 100, WEFT_TARGET_BEST, &material, &error), WEFT_ERROR_TRUNCATED);
  EXPECT_EQ(weft_open(nullptr, 0, WEFT_TARGET_BEST, &material, &error), WEFT_ERROR_NOT_WEFT);
  file.back() ^= 1;
  EXPECT_EQ(weft_open(file.data(), file.size(), WEFT_TARGET_BEST, &material, &error), WEFT_ERROR_DAMAGED);
  EXPECT_STREQ(error.message, "damaged: section TIER 0 does not match its checksum");
  EXPECT_EQ(material, nullptr);
}

TEST(Decoder, ManyThreadsDecodeOneMaterialAtOnce) {
  const std::vector<uint8_t> file = RandomModel(5).file();
  const OpenMaterial material = open_material(file);
  const std::vector<uint16_t> wanted = decode<uint16_t>(material, whole_mip(material, 0));
  std::vector<std::jthread> threads(6);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int round = 0; round < 20; ++round)
        EXPECT_EQ(decode<uint16_t>(material, whole_mip(material, 0)), wanted);
    });
  }
}

}  // namespace
}  // namespace weft::test
