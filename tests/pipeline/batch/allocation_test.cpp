#include "pipeline/batch/budget/allocation.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace weft::batch {
namespace {

// From 1 to 24 bpp, with an error that falls in inverse proportion.
Bidder bidder_of(double texels, double hardness) {
  Bidder bidder;
  for (double bpp = 1; bpp < 24; bpp *= 1.01) {
    bidder.choices.push_back({static_cast<uint32_t>(texels * bpp / 8), static_cast<float>(bpp),
                              static_cast<float>(texels * hardness / bpp)});
  }
  return bidder;
}

uint64_t bytes_taken(const std::vector<Bidder>& bidders, const std::vector<size_t>& choices) {
  uint64_t total = 0;
  for (size_t i = 0; i < bidders.size(); ++i)
    total += bidders[i].copies * bidders[i].choices[choices[i]].gpu_bytes;
  return total;
}

TEST(Allocation, RatesGoWithTheRootOfWeightedHardnessWhereErrorIsInverseToRate) {
  std::vector bidders{bidder_of(1e6, 1e-3), bidder_of(1e6, 4e-3), bidder_of(1e6, 1e-3)};
  bidders[2].share.weight = 9;
  const std::vector<size_t> choices = allocate(bidders, 1'500'000);
  for (size_t i = 0; i < bidders.size(); ++i)
    EXPECT_NEAR(bidders[i].choices[choices[i]].bpp, 2.0 * (i + 1), 0.1) << i;
}

TEST(Allocation, AnyTreeFillsItsBudgetWithinTheSpread) {
  std::mt19937 random(1);
  for (int tree = 0; tree < 20; ++tree) {
    std::vector<Bidder> bidders;
    double texels = 0;
    for (int i = 0; i <= tree; ++i) {
      const double own = std::exp2(16 + random() % 8);
      bidders.push_back(bidder_of(own, std::exp2(-static_cast<double>(random() % 20))));
      bidders.back().copies = 1 + random() % 3;
      texels += own * static_cast<double>(bidders.back().copies);
    }
    const double mean = 2 + random() % 9;
    const auto budget = static_cast<uint64_t>(texels * mean / 8);
    const std::vector<size_t> choices = allocate(bidders, budget);
    SCOPED_TRACE(tree);
    EXPECT_LE(bytes_taken(bidders, choices), budget);
    EXPECT_GE(bytes_taken(bidders, choices), budget / 100 * 99);
    for (size_t i = 0; i < bidders.size(); ++i)
      EXPECT_LE(std::abs(std::log2(bidders[i].choices[choices[i]].bpp / mean)), 1.02);
  }
}

TEST(Allocation, ANewcomerToAFullTreeMovesFewOthers) {
  std::vector<Bidder> bidders(100, bidder_of(1e6, 1e-3));
  constexpr uint64_t kBudget = 50'000'000;
  const std::vector<size_t> before = allocate(bidders, kBudget);
  for (size_t i = 0; i < before.size(); ++i) bidders[i].held = before[i];
  bidders.push_back(bidder_of(1e6, 1e-3));
  const std::vector<size_t> after = allocate(bidders, kBudget);
  EXPECT_LE(bytes_taken(bidders, after), kBudget);
  EXPECT_GT(bidders.back().choices[after.back()].bpp, 3);
  size_t moved = 0;
  for (size_t i = 0; i < before.size(); ++i) moved += before[i] != after[i] ? 1 : 0;
  EXPECT_LE(moved, 5U);
}

}  // namespace
}  // namespace weft::batch
