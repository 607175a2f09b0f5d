#include "pipeline/batch/builder.h"

#include <gtest/gtest.h>

#include <atomic>

#include "import/input.h"
#include "pipeline/batch/plan/workload.h"
#include "tests/support/mock_card.h"

namespace weft::batch {
namespace {

// Builds two materials on one card, with memory for that many of them. Returns the most that had been loaded
// and were not yet made.
int most_in_hand(int room) {
  const test::TempFolder folder;
  test::write_ramps(folder, "a_Color.png");
  test::write_ramps(folder, "b_Color.png");
  const auto options = std::make_shared<MaterialOptions>();
  options->parsed.encode.fit.epochs = 1;
  options->parsed.encode.shape = "cell-xs-f2c1";
  std::vector<Item> items;
  for (const MaterialSource& material : resolve_input({folder.path()}, {}).materials) {
    Item& item = items.emplace_back();
    item.options = options;
    item.material = material;
    item.key.images = images_digest(material, digest_of_file);
  }

  std::atomic<int> loaded = 0;
  std::atomic<int> made = 0;
  std::atomic<int> most = 0;
  encoder::TrainingDevice card = test::mock_card([&] {
    EXPECT_TRUE(test::eventually([&] { return loaded >= room; }));
    most = std::max(most.load(), loaded - made);
  });
  card.prepare = [&](const container::Model&) { ++loaded; };
  BuildEvents events;
  events.made = [&](const Item&, const Made&) { ++made; };
  events.failed = [](const Item&, const std::string& error) { ADD_FAILURE() << error; };
  events.interrupted = [] { return false; };
  build_locally({&items.at(0), &items.at(1)}, folder.path(), {{card}, 1, room * memory_of(items[0])},
                Cache(folder / "cache"), events);
  EXPECT_EQ(made, 2);
  return most;
}

TEST(Builder, TheNextMaterialLoadsWhileTheCardTrains) { EXPECT_EQ(most_in_hand(2), 2); }

TEST(Builder, TheNextMaterialWaitsIfBothDoNotFitInMemory) { EXPECT_EQ(most_in_hand(1), 1); }

}  // namespace
}  // namespace weft::batch
