#include <numbers>

#include "material/coverage.h"
#include "material/resample.h"
#include "material/tiling.h"
#include "tests/support/texels.h"

namespace weft::test {
namespace {

using enum Role;

std::vector<Image> mips_of(const std::vector<Role>& roles, const Image& image,
                           std::optional<float> cutoff = {}) {
  Map map = map_of("map", roles, image);
  map.alpha_cutoff = cutoff;
  return with_mips({map}).maps.front().levels;
}

const Samples kRedBesideHiddenGreen = {255, 0, 0, 255, 0, 255, 0, 0};

TEST(Mips, ExactHalvesMatchTheGeneralFilter) {
  const std::vector<std::vector<Role>> all_roles = {
      {height}, {normal, normal}, {color, color, color}, {color, color, color, opacity}};
  for (const std::vector<Role>& roles : all_roles) {
    for (const SampleType type : {SampleType::u8, SampleType::u16, SampleType::f32}) {
      Image image(38, 6, static_cast<int>(roles.size()), type);
      for (int i = 0; i < 38 * 6 * image.channels(); ++i)
        image.set(i % 38, i / 38 % 6, i / (38 * 6), static_cast<float>(i * i % 251) / 250);
      const Map map = map_of("map", roles, image);
      EXPECT_EQ(filter_mips(image, map.channels, 1, {}).at(0), resample(image, map.channels, 19, 3, {}));
    }
  }
}

TEST(Mips, AlphaOfDataWeightsNothing) {
  const Image image = image_of(2, 2, 4, kRedBesideHiddenGreen);
  const std::vector<Image> mips = mips_of({data, data, data, data}, image);
  EXPECT_EQ(mips[0], image);
  EXPECT_EQ(samples_of(mips[1]), (Samples{128, 128, 0, 128}));
}

TEST(Mips, ColorIsWeightedByOpacityAndStoredUnpremultiplied) {
  const Image image = image_of(2, 2, 4, kRedBesideHiddenGreen);
  const std::vector<Image> mips = mips_of({color, color, color, opacity}, image);
  EXPECT_EQ(mips[0], image);
  EXPECT_EQ(samples_of(mips[1]), (Samples{255, 0, 0, 128}));
}

TEST(Mips, WhollyHiddenColorTakesThePlainMean) {
  const Image image = image_of(2, 2, 4, {255, 0, 0, 0, 0, 255, 0, 0});
  EXPECT_EQ(samples_of(mips_of({color, color, color, opacity}, image)[1]), (Samples{188, 188, 0, 0}));
}

TEST(Mips, ASeparateOpacityMapWeightsColorToo) {
  const Material material =
      with_mips({map_of("c", {color, color, color}, image_of(2, 2, 3, {255, 0, 0, 0, 255, 0})),
                 map_of("o", {opacity}, image_of(2, 2, 1, {255, 0}))});
  EXPECT_EQ(samples_of(material.maps[0].levels[1]), (Samples{255, 0, 0}));
}

TEST(Mips, OnlyColorIsAveragedInLinearLight) {
  const Image checker = image_of(2, 2, 1, {0, 255, 255, 0});
  EXPECT_EQ(samples_of(mips_of({color}, checker)[1]), Samples{188});
  EXPECT_EQ(samples_of(mips_of({roughness}, checker)[1]), Samples{128});
}

TEST(Mips, AConstantStaysExactlyConstant) {
  for (const SampleType type : {SampleType::u8, SampleType::u16, SampleType::f32}) {
    for (int value = 0; value < 256; ++value) {
      const Image image = image_of(7, 3, 1, {type == SampleType::u16 ? value * 251 : value}, type);
      const Role role = type == SampleType::f32 ? data : color;
      for (const Image& mip : mips_of({role}, image)) ASSERT_EQ(mip.at(0, 0, 0), image.at(0, 0, 0)) << value;
    }
  }
}

TEST(Mips, EverySizeHalvesDownToOneTexel) {
  const int sizes[][3] = {{1, 1, 1},  {1, 7, 3},   {7, 1, 3},    {16, 4, 5},
                          {4, 16, 5}, {37, 21, 6}, {162, 162, 8}};
  for (const auto& size : sizes) {
    const std::vector<Image> mips = mips_of({data}, noise_image(size[0], size[1], 1));
    ASSERT_EQ(static_cast<int>(mips.size()), size[2]);
    for (int mip = 0; mip < size[2]; ++mip) {
      EXPECT_EQ(mips[mip].width(), std::max(1, size[0] >> mip));
      EXPECT_EQ(mips[mip].height(), std::max(1, size[1] >> mip));
    }
  }
}

TEST(Mips, AnOddColumnIsNotDropped) {
  const std::vector<Image> mips = mips_of({data}, image_of(5, 3, 1, {0, 0, 0, 0, 255}));
  EXPECT_EQ(samples_of(mips[1]), (Samples{0, 102}));
  EXPECT_EQ(samples_of(mips[2]), Samples{51});
}

TEST(Mips, EachIsTheExactAreaFilterOfMipZero) {
  const Image image = noise_image(22, 1, 1, 1, SampleType::f32);
  for (const Image& mip : mips_of({data}, image)) {
    // With each texel cut into as many parts as the mip is wide, a box is a run of whole parts.
    std::vector<double> means(mip.width());
    for (int part = 0; part < 22 * mip.width(); ++part)
      means[part / 22] += image.at(part / mip.width(), 0, 0) / 22.0;
    for (int x = 0; x < mip.width(); ++x) EXPECT_NEAR(mip.at(x, 0, 0), means[x], 1e-6) << mip.width();
  }
}

TEST(Mips, NormalsAreRenormalised) {
  const Image image = image_of(2, 1, 3, {218, 128, 218, 37, 128, 218});
  EXPECT_EQ(samples_of(mips_of({normal, normal, normal}, image)[1]), (Samples{128, 128, 255}));
  // Halfway between straight up and along X is 45 degrees, at which X is 0.707.
  EXPECT_EQ(samples_of(mips_of({normal, normal}, image_of(2, 1, 2, {255, 128, 128, 128}))[1]),
            (Samples{218, 128}));
}

TEST(Mips, AHandMadeMipIsKeptAndFeedsThoseBelow) {
  Map map = map_of("map", {data}, image_of(8, 8, 1, {10}));
  map.levels.resize(3);
  map.levels[2] = image_of(2, 2, 1, {200});
  const std::vector<Image> mips = with_mips({map}).maps[0].levels;
  EXPECT_EQ(texel_at(mips[1]), Samples{10});
  EXPECT_EQ(texel_at(mips[2]), Samples{200});
  EXPECT_EQ(texel_at(mips[3]), Samples{200});
}

TEST(Coverage, IsKeptDownTheMipsOfACutOut) {
  const Image alpha = noise_image(64, 64, 1);
  ASSERT_EQ(coverage(alpha, 0, 0.75F), 995.0 / 4096);
  EXPECT_NEAR(coverage(mips_of({opacity}, alpha)[1], 0, 0.75F), 0.045, 0.002);
  const std::vector<Image> mips = mips_of({opacity}, alpha, 0.75F);
  for (int mip = 1; mip <= 3; ++mip) EXPECT_NEAR(coverage(mips[mip], 0, 0.75F), 995.0 / 4096, 0.02) << mip;
}

TEST(Coverage, IsKeptWhereEveryTexelOfAMipIsEqual) {
  const std::vector<Image> mips = mips_of({opacity}, image_of(64, 64, 1, {255, 0, 0, 0}), 0.5F);
  for (int mip = 1; mip <= 3; ++mip) EXPECT_NEAR(coverage(mips[mip], 0, 0.5F), 0.25, 0.02) << mip;
}

TEST(Coverage, ACutOutIsToldFromGlass) {
  EXPECT_TRUE(looks_cut_out(image_of(8, 8, 1, {0, 0, 255, 250}), 0));
  EXPECT_FALSE(looks_cut_out(image_of(8, 8, 1, {0, 100, 255, 250}), 0));
  EXPECT_FALSE(looks_cut_out(image_of(8, 8, 1, {255}), 0));
}

TEST(Resample, GrowsBilinearlyAndAcrossTheWrap) {
  const Image image = image_of(2, 1, 1, {0, 200});
  const std::vector<Channel> channels(1);
  EXPECT_EQ(samples_of(resample(image, channels, 4, 1, {Wrap::clamp, Wrap::clamp})),
            (Samples{0, 50, 150, 200}));
  EXPECT_EQ(samples_of(resample(image, channels, 4, 1, {Wrap::repeat, Wrap::clamp})),
            (Samples{50, 50, 150, 150}));
}

TEST(Tiling, AWaveRepeatsAndARampDoesNot) {
  Image image(32, 32, 2, SampleType::u8);
  for (int i = 0; i < 32 * 32; ++i) {
    const int x = i % 32;
    const int y = i / 32;
    image.set(x, y, 0, static_cast<float>(0.5 + 0.4 * std::sin(x * std::numbers::pi / 16)));
    image.set(x, y, 1, static_cast<float>(y) / 32);
  }
  const std::vector<Map> maps = {map_of("map", {data, data}, image)};
  EXPECT_EQ(measure_wrap(maps), (std::array{Wrap::repeat, Wrap::clamp}));
}

TEST(Tiling, AGrooveAlongTheBorderIsNoSeam) {
  // A sharp groove on the left, and one with a sloping wall at the top.
  Image image(64, 64, 2, SampleType::u8);
  for (int i = 0; i < 64 * 64; ++i) {
    const int x = i % 64;
    const int y = i / 64;
    image.set(x, y, 0, x < 3 ? 0.1F : 0.8F);
    image.set(x, y, 1, static_cast<float>(std::min(y, 5)) / 5);
  }
  const std::vector<Map> maps = {map_of("map", {data, data}, image)};
  EXPECT_EQ(measure_wrap(maps), (std::array{Wrap::repeat, Wrap::repeat}));
}

TEST(Tiling, NorAreTheNormalsOfAGroovesTwoWalls) {
  Image image = image_of(64, 64, 3, {128, 128, 255});
  for (int y = 0; y < 64; ++y) {
    image.set(0, y, 0, 0.1F);
    image.set(63, y, 0, 0.9F);
  }
  const std::vector<Map> maps = {map_of("map", {normal, normal, normal}, image)};
  EXPECT_EQ(measure_wrap(maps), (std::array{Wrap::repeat, Wrap::repeat}));
}

TEST(Tiling, AnImageTooSmallToJudgeRepeats) {
  const std::vector<Map> maps = {map_of("map", {data}, image_of(4, 1, 1, {0, 80, 160, 240}))};
  EXPECT_EQ(measure_wrap(maps), (std::array{Wrap::repeat, Wrap::repeat}));
}

}  // namespace
}  // namespace weft::test
