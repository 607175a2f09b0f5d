#include "encoder/train/class_market.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>

namespace weft::encoder {
namespace {

size_t slices_of(const Allocation& allocation) {
  size_t sum = 0;
  for (const TierClasses& tier : allocation.tiers) sum += tier.slices();
  return sum;
}

TEST(ClassMarket, SpendsAnyBudgetAndNeverGivesAHarderTileLess) {
  for (uint32_t seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const int most = 1 + static_cast<int>(random() % 48);
    const uint32_t octaves = 1 + random() % 40;
    Bids bids(1 + random() % 3);
    size_t tiles = 0;
    for (std::vector<float>& tier : bids) {
      tier.resize(1 + random() % 60);
      for (float& bid : tier) bid = std::ldexp(1.0F, static_cast<int>(random() % octaves) - 20);
      tiles += tier.size();
    }
    const size_t budget = random() % (tiles * most + 1);
    const Allocation allocation = allocate_slices(bids, budget, most);
    EXPECT_LE(slices_of(allocation), budget);
    EXPECT_GT(slices_of(allocation) + most, budget);
    for (size_t t = 0; t < bids.size(); ++t) {
      for (size_t a = 0; a < bids[t].size(); ++a) {
        ASSERT_LE(allocation.tiers[t].planes_of(a), most);
        for (size_t b = 0; b < bids[t].size(); ++b)
          ASSERT_TRUE(bids[t][a] <= bids[t][b] ||
                      allocation.tiers[t].planes_of(a) >= allocation.tiers[t].planes_of(b));
      }
    }
  }
}

TEST(ClassMarket, EvenTilesGetTwoNeighbouringClasses) {
  const TierClasses tier = allocate_slices({std::vector(100, 3.0F)}, 730, 24).tiers[0];
  std::map<int, int> tiles;
  for (size_t tile = 0; tile < 100; ++tile) ++tiles[tier.planes_of(tile)];
  EXPECT_EQ(tiles, (std::map<int, int>{{7, 70}, {8, 30}}));
}

// Each tile's bytes plus two go with the fourth root of its bid.
TEST(ClassMarket, FourKindsOfTileGetTheirBestPlanes) {
  const std::vector<float> bids{16, 256, 4096, 65536};
  const Allocation allocation = allocate_slices({bids}, 0 + 2 + 6 + 14, 24);
  EXPECT_EQ(allocation.tiers[0].planes, (container::ClassPlanes{0, 2, 6, 14}));
  EXPECT_EQ(allocation.tiers[0].of_tiles, (std::vector<uint8_t>{0, 1, 2, 3}));
  EXPECT_NEAR(allocation.error, 2 + 4 + 8 + 16, 1e-4);
}

}  // namespace
}  // namespace weft::encoder
