#include "encoder/plan/plan_menu.h"

#include <gtest/gtest.h>

#include <set>

#include "encoder/plan/tiled_planner.h"
#include "formats/container/writer.h"

namespace weft::encoder {
namespace {

container::Model blank_model(int width, int height, int channels) {
  container::Model model;
  model.width = width;
  model.height = height;
  for (int c = 0; c < channels; ++c) {
    model.maps.push({"map", 1});
    model.channels.push({0, false, container::Storage::network});
  }
  return model;
}

size_t budget_at(const container::Model& model, double bpp) {
  return static_cast<size_t>(bpp * model.width * model.height / 8);
}

TEST(PlanMenu, MeetsAnyBudgetToOnePercent) {
  for (const auto& [width, height] : {std::pair{256, 256}, {512, 512}, {1000, 600}, {4096, 4096}}) {
    for (const int mips_per_tier : {1, 3}) {
      for (const Effort effort : {Effort::fast, Effort::standard}) {
        const container::Model model = blank_model(width, height, 9);
        const PlanMenu menu(model, {.mips_per_tier = mips_per_tier, .effort = effort});
        for (int step = 0; step < 63; ++step) {
          const double bpp = 1.06 + 0.37 * step;
          const size_t budget = budget_at(model, bpp);
          const size_t bytes = container::file_size(menu.plan(menu.within(budget)));
          EXPECT_LE(bytes, budget);
          // There, one plane's weights are too large a step.
          if (width == 256 && bpp < 5.2) continue;
          EXPECT_GE(100 * bytes, 99 * budget) << width << " at " << bpp << ", " << mips_per_tier;
        }
      }
    }
  }
}

TEST(PlanMenu, ThreeShapesServeTheDefaultEffort) {
  std::set<std::string> large;
  std::set<std::string> all;
  for (const int side : {24, 64, 100, 256, 400, 512, 1024, 2048, 8192}) {
    for (const int channels : {3, 9, 16}) {
      const container::Model model = blank_model(side, side, channels);
      for (int bpp = 2; bpp <= 10; ++bpp) {
        const NamedShape* shape = PlanMenu(model, {}).within(budget_at(model, bpp)).shape;
        ASSERT_NE(shape, nullptr);
        all.insert(shape->name);
        if (side >= 512) large.insert(shape->name);
      }
    }
  }
  EXPECT_EQ(large, (std::set<std::string>{"tiled-l", "tiled-m"}));
  EXPECT_EQ(all, (std::set<std::string>{"tiled-l", "tiled-m", "tiled-xs"}));
}

TEST(PlanMenu, TheRichestClassAtFiveBitsKeepsWithinItsCost) {
  for (const int side : {512, 1024, 8192}) {
    const container::Model model = blank_model(side, side, 12);
    for (const char* name : {"tiled-m", "tiled-l"}) {
      const PlanMenu menu(model, {.shape = find_shape(name)});
      const container::Model plan = menu.plan(menu.within(budget_at(model, 5)));
      EXPECT_LE(plan.shape.with_planes(most_planes(plan)).multiply_adds(12), 7000);
    }
  }
}

TEST(PlanMenu, ChoicesRiseInSmallSteps) {
  const container::Model model = blank_model(512, 512, 9);
  const std::vector<ShapeCandidate> choices = PlanMenu(model, {}).choices();
  EXPECT_EQ(choices.back().shape, nullptr);
  for (size_t i = 1; i < choices.size(); ++i) {
    EXPECT_GT(choices[i].bytes, choices[i - 1].bytes);
    if (choices[i].bytes < budget_at(model, 2) || choices[i].bytes > budget_at(model, 24)) continue;
    EXPECT_LT(100 * choices[i].bytes, 102 * choices[i - 1].bytes);
  }
}

TEST(PlanMenu, ExtraSectionsCountAgainstTheBudget) {
  const container::Model model = blank_model(512, 512, 9);
  const ExtraPlanner by_planes = [](const container::Model& plan) {
    return std::vector<ExtraSection>{{{}, 0, size_t{1600} * plan.shape.fine.count, {}}};
  };
  const PlanMenu menu(model, {.extras = {by_planes}});
  const container::Model plan = menu.plan(menu.within(200'000));
  EXPECT_NEAR(static_cast<double>(container::file_size(plan) + extra_bytes({by_planes}, plan)), 199'000,
              1000);
  const int planes = plan.shape.fine.count;
  // A plane of tiled-m has 21 x 8 x 16 weights.
  EXPECT_EQ(slices_beside(plan, planes, {by_planes}) - slices_beside(plan, planes + 1, {by_planes}),
            (2688 + 1600) / 16U);
}

// Shaders in games were generated from these names.
TEST(PlanMenu, TiledNamesKeepTheirMeaning) {
  std::string text;
  for (const NamedShape& named : tiled_shapes()) {
    text += named.name + " " + std::to_string(named.shape.fine[0].slots);
    for (const container::PlaneShape& plane : named.shape.coarse)
      text += " c" + std::to_string(plane.bytes) + "x" + std::to_string(plane.slots);
    text += " " + std::to_string(named.shape.synthesis);
    for (const int units : named.shape.hidden) text += "," + std::to_string(units);
    text += "; ";
  }
  EXPECT_EQ(
      text,
      "tiled-m 4 c2x2 c1x2 8,104; tiled-l 3 c4x2 16,56; tiled-xs 2 c2x2 8,24; tiled-s 3 c2x2 c1x2 8,32; "
      "tiled-deep 3 c4x2 16,96,48; tiled-xl 3 c8x2 c4x2 24,64,32; ");
}

}  // namespace
}  // namespace weft::encoder
