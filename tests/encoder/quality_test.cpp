// What training reaches, and what each quality control buys.
#include "quality/metrics.h"
#include "tests/support/encoding.h"

namespace weft::encoder {
namespace {

using namespace test;

constexpr size_t kNormal = 1;
constexpr size_t kRoughness = 2;
constexpr size_t kHeight = 5;

Encoded at_bpp(const Material& material, double bpp, Effort effort = Effort::fast, uint32_t seed = 0,
               int format_version = 2) {
  EncodeOptions options;
  options.format_version = format_version;
  options.bpp = bpp;
  options.fit.effort = effort;
  options.fit.seed = seed;
  return encode(material, options);
}

struct Mark {
  Generated kind;
  int side;
  double bpp;
  Effort effort;
  int seeds;  // A small run's luck is worth 0.15 dB, so its mark is a mean.
  double psnr;
};

void expect_marks(int format_version, std::initializer_list<Mark> marks) {
  // The same bytes come out wherever there is a fused multiply-add; the slack is for other processors.
  constexpr double kSlack = 0.05;
  for (const Mark& mark : marks) {
    const Material material = generate_material(mark.kind, mark.side, mark.side);
    SCOPED_TRACE(testing::Message() << material.name << " " << mark.side << " at " << mark.bpp);
    double mean = 0;
    for (int seed = 0; seed < mark.seeds; ++seed) {
      const Encoded encoded = at_bpp(material, mark.bpp, mark.effort, seed, format_version);
      mean += encoded.quality.psnr / mark.seeds;
      for (const int mip : {1, 2})
        EXPECT_GT(measure_mip(material, encoded.file, mip).psnr, encoded.quality.psnr - 1) << mip;
    }
    EXPECT_GT(mean, mark.psnr - kSlack);
    std::cout << material.name << " " << mark.side << " at " << mark.bpp << " bpp: " << mean << " dB\n";
  }
}

// Raise a figure when training improves. Never lower one.
TEST(SlowRatchet, NoGeneratedMaterialLosesQualityInFormatOne) {
  expect_marks(
      1, {
             {Generated::stones, 256, 5, Effort::standard, 2, 42.60},
             {Generated::stones, 256, 2.5, Effort::fast, 4, 36.16},
             // This mark was first written as 38.71, which the code of that commit does not reach: it gives
             // 36.09, with cell-xs-f1c4. 38.71 takes two fine bytes, and their weights overrun the budget.
             {Generated::stones, 64, 12, Effort::standard, 2, 37.25},
             {Generated::atlas, 512, 5, Effort::standard, 1, 45.46},
             {Generated::atlas, 256, 9.5, Effort::fast, 6, 46.61},
             {Generated::leaves, 256, 5, Effort::fast, 4, 39.61},
         });
}

// Four of these are below format 1's. It has a shape for each small size and budget, where format 2 has one
// for all.
TEST(SlowRatchet, NoGeneratedMaterialLosesQualityInFormatTwo) {
  expect_marks(2, {
                      {Generated::stones, 256, 5, Effort::standard, 1, 42.49},
                      {Generated::stones, 256, 2.5, Effort::fast, 4, 35.95},
                      {Generated::stones, 64, 12, Effort::standard, 2, 34.94},
                      {Generated::atlas, 512, 5, Effort::standard, 1, 46.26},
                      {Generated::atlas, 256, 9.5, Effort::fast, 3, 45.60},
                      {Generated::leaves, 256, 5, Effort::fast, 4, 39.73},
                  });
}

TEST(SlowQuality, MoreBytesGiveMoreQuality) {
  for (const int side : {64, 192}) {
    const Material material = generate_material(Generated::stones, side, side);
    double last = 0;
    for (const double bpp : {1.0, 2.0, 3.0, 5.0, 7.0, 10.0, 16.0, 24.0}) {
      const double reached = at_bpp(material, bpp).quality.psnr;
      EXPECT_GE(reached, last) << side << " at " << bpp;
      last = reached;
    }
  }
}

TEST(SlowQuality, APsnrTargetFindsNearlyTheSmallestFile) {
  const Material material = generate_material(Generated::stones, 256, 256);
  const Encoded budgeted = at_bpp(material, 5, Effort::standard);
  EncodeOptions options;
  options.psnr = budgeted.quality.psnr - 0.4;
  const Encoded found = encode(material, options);
  EXPECT_TRUE(found.missed_targets.empty());
  EXPECT_GE(found.quality.psnr, budgeted.quality.psnr - 0.4);
  EXPECT_LE(bpp_of(material, found), 1.1 * bpp_of(material, budgeted));
}

TEST(SlowQuality, ATargetOutOfReachGivesTheBestFileAndSaysSo) {
  const Material material = generate_material(Generated::stones, 64, 64);
  EncodeOptions options = quick(30);
  options.psnr = 80;
  const Encoded encoded = encode(material, options);
  EXPECT_TRUE(any_has(encoded.missed_targets, "short of the target of 80 dB"));
  EXPECT_NEAR(bpp_of(material, encoded), 21, 3);
}

TEST(SlowQuality, AFloorIsMetByTheNetworkOrElseKeptPlain) {
  Material material = generate_material(Generated::stones, 128, 128);
  const float usual = static_cast<float>(encode(material, {}).quality.map_psnr[kRoughness]);
  material.maps[kRoughness].min_psnr = usual + 3;
  material.maps[kHeight].min_psnr = 70;
  const Encoded encoded = encode(material, {});
  EXPECT_TRUE(encoded.missed_targets.empty());
  EXPECT_GE(encoded.quality.map_psnr[kRoughness], usual + 3);
  EXPECT_EQ(decoded_images(encoded)[kHeight], material.maps[kHeight].levels[0]);
  EXPECT_TRUE(any_has(encoded.warnings, "Stones_Displacement is kept plain"));
  EXPECT_EQ(encoded.warnings.size(), 1U);

  const Encoded capped = at_bpp(material, 5);
  EXPECT_LE(bpp_of(material, capped), 5);
  EXPECT_TRUE(any_has(capped.missed_targets, "short of its floor of 70 dB"));
}

TEST(SlowQuality, ALossWeightMovesQualityToItsMap) {
  Material material = generate_material(Generated::stones, 128, 128);
  const MipQuality even = at_bpp(material, 8).quality;
  material.maps[kRoughness].channels[0].loss_weight = 16;
  const MipQuality weighted = at_bpp(material, 8).quality;
  EXPECT_GT(weighted.map_psnr[kRoughness], even.map_psnr[kRoughness] + 2);
  EXPECT_LT(weighted.map_psnr[kNormal], even.map_psnr[kNormal]);
}

TEST(SlowQuality, DiscardingHiddenTexelsImprovesTheVisibleOnes) {
  Material material = generate_material(Generated::leaves, 128, 128);
  const Encoded whole = at_bpp(material, 8);
  material.discard_hidden = true;
  EXPECT_GT(at_bpp(material, 8).quality.psnr, measure_mip(material, whole.file, 0).psnr + 0.4);
}

TEST(SlowQuality, ThePerceptualOptionFavoursLuminanceAndDirection) {
  const Material material = generate_material(Generated::stones, 128, 128);
  const auto errors = [&](bool perceptual) {
    EncodeOptions options;
    options.bpp = 8;
    options.fit.perceptual = perceptual;
    const std::vector<Image> images = decoded_images(encode(material, options));
    double luminance = 0;
    for (int i = 0; i < 128 * 128; ++i) {
      const auto error = [&](int c) {
        return images[0].at(i % 128, i / 128, c) - material.maps[0].levels[0].at(i % 128, i / 128, c);
      };
      luminance += std::pow(0.2126 * error(0) + 0.7152 * error(1) + 0.0722 * error(2), 2);
    }
    return std::array{
        luminance,
        angular_error(material.maps[kNormal], images[kNormal]).value_or(AngularError{}).mean_degrees};
  };
  const auto plain = errors(false);
  const auto perceptual = errors(true);
  EXPECT_LT(perceptual[0], 0.9 * plain[0]);
  EXPECT_LT(perceptual[1], plain[1]);
}

}  // namespace
}  // namespace weft::encoder
