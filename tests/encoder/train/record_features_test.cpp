#include "encoder/train/record_features.h"

#include <gtest/gtest.h>

#include "bench/generated.h"
#include "codes/description.h"
#include "encoder/plan/planner.h"

namespace weft::encoder {
namespace {

TEST(RecordFeatures, RowsHoldEachRecordsOwnFeatures) {
  for (const auto& [width, height] : {std::pair{64, 32}, {37, 21}, {15, 70}}) {
    const Material material = generate_material(Generated::stones, width, height);
    const TrainingSet set(material, plan_model(describe(material), find_shape("cell-xs-f2c1"), 3), false);
    const container::GridLayout& grid = set.tiers[0].layout.fine;
    const LocalMeans means(set);
    for (const TexelBlocks& blocks : {TexelBlocks(set, &means), TexelBlocks(set, nullptr)}) {
      int next = 1;
      blocks.for_each_row(0, next, grid.height, [&](int y, Rows<const float> row) {
        EXPECT_EQ(y, next++);
        std::vector<float> wanted(blocks.count());
        for (int x = 0; x < grid.width; ++x) {
          blocks.of_record(x, y, wanted.data());
          for (int f = 0; f < blocks.count(); ++f)
            ASSERT_EQ(row[f][x], wanted[f])
                << material.width << " wide, at " << x << ", " << y << ", feature " << f;
        }
      });
      EXPECT_EQ(next, grid.height);
    }
  }
}

}  // namespace
}  // namespace weft::encoder
