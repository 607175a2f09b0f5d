// The level search's kernels against plain scalar code, bit for bit.
#include "encoder/cpu/search_kernels.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/encoder/random_values.h"
#include "tests/support/fused_targets.h"

namespace weft::encoder {
namespace {

// Eight sums for each of a group's positions, and then a fixed tree.
float dot_in_chains(const Values& left, const Values& right) {
  std::array<float, 8 * kGroupPositions> sums{};
  for (size_t i = 0; i < left.size(); ++i)
    sums[i % sums.size()] = std::fma(left[i], right[i], sums[i % sums.size()]);
  for (const int apart : {8, 16, 32, 4, 2, 1}) {
    for (size_t i = 0; i + apart < sums.size(); ++i) sums[i] += sums[i + apart];
  }
  return sums[0];
}

void check_search(int features, int groups) {
  SCOPED_TRACE(testing::Message() << features << " features, " << groups << " groups");
  const int cell_slopes = groups * features * kGroupPositions;
  const int cell_curvatures = groups * feature_pairs(features) * kGroupPositions;
  const Values steps = random_values(container::kCorners * cell_slopes, 1);
  const Values curvatures = random_values(container::kCorners * cell_curvatures, 2);
  Values slopes = random_values(container::kCorners * cell_slopes, 3);
  RecordCells cells{{}, {}, groups};
  for (int corner = 0; corner < container::kCorners; ++corner) {
    cells.slopes[corner] = &slopes[corner * cell_slopes];
    cells.curvatures[corner] = &curvatures[corner * cell_curvatures];
  }
  Values wanted_changes(steps.size());
  Values wanted_slopes = slopes;
  for (int i = 0; i < std::ssize(steps); ++i) {
    const int group = i / (features * kGroupPositions);
    const auto at = [&](int count, int index) {
      return (group * count + index) * kGroupPositions + i % kGroupPositions;
    };
    for (int f = 0; f < features; ++f) {
      const int pair = pair_index(f, i / kGroupPositions % features);
      wanted_changes[i] =
          std::fma(steps[at(features, f)], curvatures[at(feature_pairs(features), pair)], wanted_changes[i]);
    }
    wanted_slopes[i] -= wanted_changes[i];
  }

  const SearchKernels& k = search_kernels(features);
  EXPECT_EQ(k.slope(cells, steps.data()), dot_in_chains(steps, slopes));
  Values changes(steps.size());
  EXPECT_EQ(k.curvature(cells, steps.data(), changes.data()), dot_in_chains(steps, wanted_changes));
  EXPECT_EQ(changes, wanted_changes);
  k.move(cells, changes.data(), -1);
  EXPECT_EQ(slopes, wanted_slopes);
}

TEST(SearchKernels, SumInOneOrder) {
  test::for_each_fused_target([] {
    for (const int features : {8, 16, 24}) {
      for (const int groups : {2, 3}) check_search(features, groups);
    }
  });
}

}  // namespace
}  // namespace weft::encoder
