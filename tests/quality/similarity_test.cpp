#include "quality/similarity.h"

#include <gtest/gtest.h>

#include <vector>

#include "quality/metrics.h"

namespace weft::test {
namespace {

TEST(Similarity, FollowsItsFormulaAndSkipsHiddenTexels) {
  // Stripes of 0.2 and 0.6 against a flat 0.4: equal means, a variance of 0.04, and no covariance.
  std::vector<uint16_t> stripes(12 * 8);
  for (size_t i = 0; i < stripes.size(); ++i) stripes[i] = i % 2 == 0 ? 13107 : 39321;
  std::vector<uint16_t> flat(stripes.size(), 26214);
  const ErrorSums sums = compare_planes(stripes, flat, 12);
  EXPECT_EQ(sums.windows, 2);
  EXPECT_NEAR(sums.ssim(), 0.0009 / 0.0409, 1e-9);
  EXPECT_NEAR(sums.psnr(), 13.9794, 1e-4);
  EXPECT_NEAR(sums.worst, 0.2, 1e-9);
  EXPECT_NEAR(compare_planes(stripes, stripes, 12).ssim(), 1, 1e-12);

  std::vector<uint8_t> visible(stripes.size());
  visible[5] = 1;
  flat[5] = stripes[5];
  EXPECT_EQ(compare_planes(stripes, flat, 12, visible).psnr(), kMaxPsnr);
}

}  // namespace
}  // namespace weft::test
