#include "quality/metrics.h"
#include "tests/support/encoding.h"

namespace weft::encoder {
namespace {

using namespace test;

constexpr const char* kSmallShape = "cell-s-f4c3";
const std::vector<Role> kColor(3, Role::color);

void expect_every_mip(const Material& material, const Encoded& encoded, double least_psnr) {
  ASSERT_EQ(DecodedFile(encoded.file).model().mip_count(), static_cast<int>(material.maps[0].levels.size()));
  for (int mip = 0; mip < mip_count(material.width, material.height); ++mip) {
    const Image& wanted = material.maps[0].levels[mip];
    EXPECT_GT(psnr(mean_squared_errors(wanted, decoded_images(encoded, mip)[0])[0]), least_psnr)
        << "mip " << mip;
  }
}

TEST(Encoder, AwkwardSizesTrainAndKeepEveryMip) {
  for (const auto& [width, height] : {std::pair{1, 1}, {1, 7}, {7, 1}, {16, 4}, {4, 16}, {37, 21}}) {
    const Material material = generate_material(Generated::stones, width, height);
    for (const char* shape : {"", kSmallShape, "uniform-s-f4c3"}) {
      SCOPED_TRACE(testing::Message() << width << "x" << height << " " << shape);
      expect_every_mip(material, encode(material, quick(120, shape)), 20);
    }
  }
}

TEST(SlowEncoder, LongAndOddSizesTrainAndKeepEveryMip) {
  for (const auto& [width, height] : {std::pair{162, 162}, {16384, 64}, {1, 16384}}) {
    SCOPED_TRACE(testing::Message() << width << "x" << height);
    const Material material = generate_material(Generated::stones, width, height);
    expect_every_mip(material, encode(material, quick(width > 1000 ? 10 : 30, kSmallShape)), 22);
  }
}

TEST(Encoder, ConstantsAreExactAndCostNoLatents) {
  for (const int side : {1, 4, 200}) {
    const Material material = with_mips(
        {map_of("color", kColor, image_of(side, side, 3, {200, 100, 50})),
         map_of("height", {Role::height}, float_image(side, side, [](int, int) { return -7.3F; }))});
    const Encoded encoded = encode(material, {});
    EXPECT_LT(encoded.file.size(), 300U);
    EXPECT_EQ(decoded_images(encoded)[0], material.maps[0].levels[0]);
    EXPECT_EQ(decoded_images(encoded)[1], material.maps[1].levels[0]);
    EXPECT_EQ(encoded.quality.psnr, kMaxPsnr);
  }
}

TEST(Encoder, NoiseTrainsWithOneChannelAndWithThirtyTwo) {
  std::vector<Map> maps;
  maps.reserve(8);
  for (uint32_t m = 0; m < 8; ++m)
    maps.push_back(
        map_of("noise" + std::to_string(m), std::vector(4, Role::data), noise_image(32, 32, 4, m + 1)));
  // Uniform noise lies 10.8 dB from its mean.
  EXPECT_GT(encode(with_mips(maps), quick(150, kSmallShape)).quality.psnr, 11.1);
  EXPECT_GT(
      encode(with_mips({map_of("noise", {Role::data}, noise_image(32, 32, 1))}), quick(150, kSmallShape))
          .quality.psnr,
      15);
  maps.push_back(map_of("extra", {Role::data}, noise_image(32, 32, 1)));
  EXPECT_TRUE(fails_with([&] { return encode(with_mips(maps), {}); }, {"33 channels", "32"}));
}

TEST(Encoder, ReportsThePsnrOfTheWrittenBytesWithoutConstantChannels) {
  Material material = generate_material(Generated::stones, 32, 32);
  material.maps.resize(1);
  material.maps.push_back(with_mips({map_of("flat", {Role::metalness}, image_of(32, 32, 1, {9}))}).maps[0]);
  const Encoded encoded = encode(material, quick(20, kSmallShape));
  const std::vector<double> errors =
      mean_squared_errors(material.maps[0].levels[0], decoded_images(encoded)[0]);
  EXPECT_NEAR(encoded.quality.psnr, psnr((errors[0] + errors[1] + errors[2]) / 3), 1e-3);
  EXPECT_NEAR(DecodedFile(encoded.file).model().psnr, encoded.quality.psnr, 0.006);
}

TEST(Encoder, ABudgetIsACeilingUnlessNoFileFits) {
  const Material material = generate_material(Generated::stones, 64, 64);
  EncodeOptions options = quick(2);
  for (const double bpp : {5.0, 11.0, 24.0}) {
    options.bpp = bpp;
    const Encoded encoded = encode(material, options);
    EXPECT_LE(bpp_of(material, encoded), bpp);
    EXPECT_TRUE(encoded.warnings.empty());
  }
  options.bpp = 1;
  const Encoded smallest = encode(material, options);
  EXPECT_TRUE(any_has(smallest.warnings, "writing the smallest"));
  EXPECT_LT(bpp_of(material, smallest), 5);
}

TEST(Encoder, ABudgetThatHoldsTheSourceGivesItBackExactly) {
  const Material material = with_mips({map_of("mask", {Role::mask}, noise_image(64, 64, 1))});
  EncodeOptions options;
  options.bpp = 12;
  EXPECT_EQ(decoded_images(encode(material, options), 1)[0], material.maps[0].levels[1]);
}

TEST(Encoder, APlainMapIsExactInEveryMipAndComesOnTopOfTheDefaultBudget) {
  Material material = generate_material(Generated::stones, 64, 64);
  material.maps.push_back(
      with_mips({map_of("height", {Role::height}, noise_image(64, 64, 1, 1, SampleType::u16))}).maps[0]);
  material.maps.back().plain = true;
  const Encoded encoded = encode(material, quick(2));
  for (int mip = 0; mip < 7; ++mip)
    EXPECT_EQ(decoded_images(encoded, mip).back(), material.maps.back().levels[mip]);
  EXPECT_NEAR(bpp_of(material, encoded), 16 * 4 / 3.0 + 4.5, 0.6);
  EncodeOptions tight = quick(2);
  tight.bpp = 5;
  EXPECT_TRUE(fails_with([&] { return encode(material, tight); }, {"plain take 21.3 bpp"}));
}

TEST(Encoder, APlainMapNeverFailsTheDefaultBudget) {
  for (int side = 8; side <= 48; side += 8) {
    Material material = generate_material(Generated::stones, side, side);
    material.maps.back().plain = true;
    EXPECT_EQ(decoded_images(encode(material, quick(1))).back(), material.maps.back().levels[0]) << side;
  }
}

TEST(Encoder, DiscardingEveryTexelIsRefused) {
  Material material =
      with_mips({map_of("leaf", {Role::color, Role::opacity}, image_of(8, 8, 2, {50, 0, 90, 0}))});
  material.discard_hidden = true;
  EXPECT_TRUE(fails_with([&] { return encode(material, {}); }, {"hides every texel"}));
}

TEST(Encoder, AFloorHoldsForAMapOfNoWeight) {
  Material material = generate_material(Generated::stones, 32, 32);
  material.maps[2].channels[0].loss_weight = 0;
  material.maps[2].min_psnr = 27;
  const Encoded encoded = encode(material, quick(300, kSmallShape));
  EXPECT_GE(encoded.quality.map_psnr[2], 27);
  EXPECT_FALSE(any_has(encoded.warnings, "kept plain"));
}

TEST(Encoder, SixteenBitHeightKeepsStepsFinerThanAByte) {
  Image ramp(32, 32, 1, SampleType::u16);
  for (int y = 0; y < 32; ++y) {
    for (int x = 0; x < 32; ++x) ramp.set(x, y, 0, 0.5F + static_cast<float>(x + y) / 16000);
  }
  const Encoded encoded =
      encode(with_mips({map_of("height", {Role::height}, ramp)}), quick(200, kSmallShape));
  // The whole ramp spans one 8-bit step, whose rounding alone would give 59 dB.
  EXPECT_GT(psnr(mean_squared_errors(ramp, decoded_images(encoded)[0])[0]), 75);
}

TEST(Encoder, NegativeAndVeryBrightValuesSurvive) {
  const Image height =
      float_image(32, 32, [](int x, int y) { return static_cast<float>(x + 10 * y) - 102.5F; });
  const Image light = float_image(32, 32, [](int x, int /*y*/) { return std::ldexp(1.0F, x / 2) / 2; });
  const Material material =
      with_mips({map_of("height", {Role::height}, height), map_of("light", {Role::emissive}, light)});
  const std::vector<Image> images = decoded_images(encode(material, quick(300, kSmallShape)));
  for (const int at : {0, 9, 31}) {
    EXPECT_NEAR(images[0].at(at, at, 0), height.at(at, at, 0), 12);
    EXPECT_NEAR(images[1].at(at, at, 0) / light.at(at, at, 0), 1, 0.35);
  }
}

TEST(Encoder, TheTransformInvertsAcrossTheWholeRangeOfFloats) {
  for (const std::vector<float>& values :
       {std::vector{0.5F, 76032.0F, 76032.0F, 0.0F}, {-3e38F, 3e38F, 1.0F, -20.0F}}) {
    const Image source = float_image(4, 1, [&](int x, int /*y*/) { return values[x]; });
    const Image image = decoded_images(encode(with_mips({map_of("light", {Role::emissive}, source)}), {}))[0];
    for (int x = 0; x < 4; ++x) EXPECT_NEAR(image.at(x, 0, 0), values[x], 0.003 * std::abs(values[x])) << x;
  }
}

TEST(Encoder, HandMadeMipsGetTiersOfTheirOwn) {
  Material material = generate_material(Generated::stones, 64, 64);
  material.maps[0].levels[1] = image_of(32, 32, 3, {255, 0, 255});
  material.maps[0].handmade_mips = true;
  const Encoded encoded = encode(material, quick(100, kSmallShape));
  EXPECT_EQ(DecodedFile(encoded.file).model().tiers[0].mips, 1);
  EXPECT_GT(psnr(mean_squared_errors(material.maps[0].levels[1], decoded_images(encoded, 1)[0])[1]), 25);
}

TEST(Encoder, AJobThatWouldNotFitInMemorySaysWhatItNeeds) {
  EncodeOptions options = quick(1);
  options.memory_limit = 2'000'000;
  EXPECT_TRUE(fails_with([&] { return encode(generate_material(Generated::stones, 64, 64), options); },
                         {"needs about 3", "2 MB is available"}));
  EXPECT_NEAR(static_cast<double>(estimate_memory(4096, 4096, 10, {})), 1.1e9, 0.1e9);
  options.format_version = 1;
  EXPECT_NEAR(static_cast<double>(estimate_memory(4096, 4096, 10, options)), 1.1e9, 0.2e9);
}

TEST(Encoder, ProgressClimbsAndMayStopTheRun) {
  EncodeOptions options = quick(10, kSmallShape);
  double last = 0;
  options.progress = [&](std::string_view /*stage*/, double done) {
    EXPECT_GE(done, std::exchange(last, done));
    if (done > 0.5) throw std::runtime_error("enough");
  };
  EXPECT_TRUE(
      fails_with([&] { return encode(generate_material(Generated::stones, 64, 64), options); }, {"enough"}));
  EXPECT_LT(last, 0.7);
}

}  // namespace
}  // namespace weft::encoder
