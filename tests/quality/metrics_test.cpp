#include "quality/metrics.h"

#include <cmath>
#include <numbers>

#include "tests/support/texels.h"

namespace weft::test {
namespace {

using enum Role;

TEST(Metrics, AnglesAreRightFromTinyToOpposite) {
  for (const double degrees : {0.0, 1e-5, 0.3, 7.1, 7.2, 45.0, 90.0, 179.0}) {
    const double radians = degrees * std::numbers::pi / 180;
    EXPECT_EQ(degrees_between({0, 0, 2}, {0, std::sin(radians), std::cos(radians)}),
              static_cast<float>(degrees));
  }
}

TEST(Metrics, ErrorIsPerChannelWhateverTheSampleTypes) {
  const Image reference = image_of(2, 2, 2, {0, 255});
  const std::vector<double> errors =
      mean_squared_errors(reference, image_of(2, 2, 2, {13107, 65535}, SampleType::u16));
  EXPECT_NEAR(errors[0], 0.04, 1e-7);
  EXPECT_EQ(errors[1], 0);
  EXPECT_NEAR(psnr(0.0001), 40, 1e-9);
  EXPECT_EQ(psnr(0), 100);
  EXPECT_TRUE(fails_with([&] { return mean_squared_errors(reference, image_of(2, 1, 2, {0})); },
                         {"different sizes"}));
}

TEST(Metrics, NormalsGiveTheirMeanAndWorstAngle) {
  const Image flat = image_of(2, 1, 3, {128, 128, 255});
  const Image tilted = image_of(2, 1, 3, {128, 128, 255, 255, 128, 128});
  const AngularError error =
      angular_error(map_of("n", {normal, normal, normal}, flat), tilted).value_or(AngularError{});
  EXPECT_NEAR(error.worst_degrees, 90, 0.5);
  EXPECT_NEAR(error.mean_degrees, 45, 0.3);
  const auto masked = [&](const std::vector<uint8_t>& mask) {
    return angular_error(map_of("n", {normal, normal, normal}, flat), tilted, 0, mask).value_or(error);
  };
  EXPECT_EQ(masked({1, 0}).worst_degrees, 0);
  EXPECT_NEAR(masked({0, 1}).mean_degrees, 90, 0.5);
  EXPECT_FALSE(angular_error(map_of("c", {color, color, color}, flat), tilted));
}

TEST(Metrics, FlipsCountBothWays) {
  Map map = map_of("o", {opacity}, image_of(4, 1, 1, {0, 127, 128, 255}));
  const Image decoded = image_of(4, 1, 1, {100, 128, 127, 200});
  EXPECT_FALSE(flipped_share(map, decoded));
  map.alpha_cutoff = 0.5F;
  EXPECT_EQ(flipped_share(map, decoded), 0.5);
  EXPECT_EQ(flipped_share(map, decoded, 0, std::vector<uint8_t>{1, 0, 1, 1}), 1.0 / 3);
}

}  // namespace
}  // namespace weft::test
