#include "pipeline/review/texel_picks.h"

#include <gtest/gtest.h>

namespace weft::test {
namespace {

// Its two channels hold each texel's X and Y.
CodePlanes coordinate_planes(int width, int height) {
  CodePlanes planes{width, height, {{}, {}}};
  for (int i = 0; i < width * height; ++i) {
    planes.channels[0].push_back(i % width);
    planes.channels[1].push_back(i / width);
  }
  return planes;
}

TEST(TexelPicks, ASampleOfALargeMipHasWholeBlocksFromEveryPartAndPhase) {
  const CodePlanes sample = TexelPicks::sample(1027, 1025).from(coordinate_planes(1027, 1025));
  ASSERT_EQ(std::pair(sample.width, sample.height), std::pair(512, 512));
  std::array<int, 4> quadrants{};
  std::array<int, 4> phases{};
  for (int i = 0; i < 512 * 512; ++i) {
    const int corner = i / 512 / 4 * 4 * 512 + i % 512 / 4 * 4;
    const int x = sample.channels[0][corner];
    const int y = sample.channels[1][corner];
    ASSERT_EQ(x % 4 + y % 4, 0);
    ASSERT_EQ(sample.channels[0][i], x + i % 4);
    ASSERT_EQ(sample.channels[1][i], y + i / 512 % 4);
    ++quadrants.at(y / 512 * 2 + x / 512);
    ++phases.at(x / 4 % 4);
  }
  for (const int count : quadrants) EXPECT_EQ(count, 256 * 256);
  for (const int count : phases) EXPECT_NEAR(count, 256 * 256, 4000);
}

TEST(TexelPicks, ASmallMipIsWholeAndARegionStopsAtItsEdge) {
  const CodePlanes planes = coordinate_planes(37, 34);
  EXPECT_EQ(TexelPicks::sample(37, 34).from(planes).channels, planes.channels);
  const CodePlanes corner = TexelPicks::of_region(37, 34, {32, 32, 0}).from(planes);
  EXPECT_EQ(corner.channels[0], std::vector<uint16_t>({32, 33, 34, 35, 36, 32, 33, 34, 35, 36}));
  EXPECT_EQ(corner.channels[1], std::vector<uint16_t>({32, 32, 32, 32, 32, 33, 33, 33, 33, 33}));
}

}  // namespace
}  // namespace weft::test
