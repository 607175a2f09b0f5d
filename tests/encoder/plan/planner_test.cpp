#include "encoder/plan/planner.h"

#include <map>

#include "codes/description.h"
#include "formats/container/crc32c.h"
#include "formats/container/writer.h"
#include "tests/support/encoding.h"

namespace weft::encoder {
namespace {

using namespace test;

// A description to resize. It points at its material's names.
container::Model ten_channels() {
  static const Material material = generate_material(Generated::stones, 8, 8);
  return describe(material);
}

TEST(Planner, TiersEndWhereASideDoesNotHalve) {
  const auto tier_lengths = [](int width, int height, int most) {
    container::Model model = ten_channels();
    model.width = width;
    model.height = height;
    std::vector<int> lengths;
    for (const container::Tier& tier : plan_model(model, find_shape("cell-s-f4c3"), most).tiers) {
      lengths.push_back(tier.has_network() ? tier.mips : -tier.mips);
    }
    lengths.resize(3);
    return lengths;
  };
  EXPECT_EQ(tier_lengths(8192, 8192, 3), (std::vector{3, 3, 3}));
  EXPECT_EQ(tier_lengths(8192, 8192, 1), (std::vector{1, 1, 1}));
  EXPECT_EQ(tier_lengths(1000, 1002, 3), (std::vector{2, 2, 2}));
  EXPECT_EQ(tier_lengths(8, 8, 3), (std::vector{3, -1, 0}));
}

TEST(Planner, EverySizeHasALadderThatClimbsAndFillsItsBudget) {
  container::Model model = ten_channels();
  for (model.width = 64; model.width <= container::kMaxSide; model.width *= 2) {
    model.height = model.width;
    SCOPED_TRACE(model.width);
    const std::vector<ShapeCandidate> choices = candidates(model, 3);
    for (size_t i = 1; i + 1 < choices.size(); ++i) {
      EXPECT_GE(choices[i].bytes, choices[i - 1].bytes);
      EXPECT_LE(choices[i].shape->shape.uniform(), choices[i - 1].shape->shape.uniform());
      EXPECT_GT(choices[i].shape->merit, choices[i - 1].shape->merit);
    }
    const double bytes_per_bpp = static_cast<double>(model.width) * model.height / 8;
    for (double bpp = model.width < 256 ? 5 : 1; bpp <= kMaxBpp; bpp += 0.5) {
      const auto bytes =
          static_cast<double>(best_within(choices, static_cast<size_t>(bpp * bytes_per_bpp)).bytes);
      EXPECT_LE(bytes, bpp * bytes_per_bpp) << bpp;
      // At 64x64 the step from the uniform family to the cell family is a wide one.
      EXPECT_GE(bytes, (model.width == 64 ? 0.6 : 0.75) * bpp * bytes_per_bpp) << bpp;
    }
    for (const double bpp : {1.0, 2.5, 5.0}) {
      EXPECT_LE(best_within(choices, static_cast<size_t>(bpp * bytes_per_bpp)).shape->shape.multiply_adds(12),
                4000);
    }
  }
}

TEST(Planner, ASlightStepDoesNotBarABetterOne) {
  container::Model model = ten_channels();
  model.width = model.height = 1024;
  const auto bytes_of = [&](const char* name) {
    return container::file_size(plan_model(model, find_shape(name), 3));
  };
  // The first is a little smaller, and too near the second for a sure step.
  ASSERT_LT(bytes_of("cell-l-f4c1"), bytes_of("cell-m-f4c2"));
  ASSERT_FALSE(is_step_up(*find_shape("cell-l-f4c1"), *find_shape("cell-m-f4c2")));
  EXPECT_EQ(best_within(candidates(model, 3), bytes_of("cell-m-f4c2")).shape->name, "cell-m-f4c2");
}

TEST(Planner, OnlyTheBestEffortChoosesTheDeepNetwork) {
  container::Model model = ten_channels();
  model.width = model.height = 2048;
  for (const Effort effort : {Effort::fast, Effort::standard, Effort::best}) {
    const std::vector<ShapeCandidate> choices = candidates(model, 3, effort);
    const bool deep = std::any_of(choices.begin(), choices.end() - 1, [](const ShapeCandidate& choice) {
      return choice.shape->size == NetworkSize::cell_deep;
    });
    EXPECT_EQ(deep, effort == Effort::best);
  }
}

TEST(Planner, EveryNamedShapeIsValidAndFoundByItsName) {
  for (const NamedShape& named : ladder()) {
    EXPECT_EQ(named.shape.problem(), nullptr) << named.name;
    EXPECT_EQ(find_shape(named.name), &named);
  }
  EXPECT_EQ(find_shape("cell"), nullptr);
}

// Users pin shapes by name. A new network adds a line here, and no line may change.
TEST(Planner, ReleasedNamesKeepTheirShapes) {
  std::map<std::string, std::vector<uint8_t>> spelled;
  for (const NamedShape& named : ladder()) {
    std::vector<uint8_t>& bytes = spelled[named.name.substr(0, named.name.rfind('-'))];
    bytes.insert(bytes.end(), named.name.begin(), named.name.end());
    for (const container::GridShape& grid : {named.shape.fine, named.shape.coarse}) {
      for (const container::PlaneShape& plane : grid) bytes.insert(bytes.end(), {plane.bytes, plane.slots});
    }
    bytes.push_back(static_cast<uint8_t>(named.shape.synthesis));
    for (const int units : named.shape.hidden) bytes.push_back(static_cast<uint8_t>(units));
  }
  const std::map<std::string, uint32_t> released{
      {"uniform-s", 0x3B0C9062}, {"uniform-m", 0x60C45986}, {"uniform-l", 0x99C436C0},
      {"cell-xs", 0xEFA14966},   {"cell-s", 0x739A1523},    {"cell-m", 0xF8F3F986},
      {"cell-l", 0x144969E8},    {"cell-deep", 0x7E282181}, {"cell-xl", 0x0E4848F0}};
  for (const auto& [network, checksum] : released)
    EXPECT_EQ(container::crc32c(spelled[network]), checksum) << network;
}

}  // namespace
}  // namespace weft::encoder
