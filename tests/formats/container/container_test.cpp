#include <gtest/gtest.h>

#include <numeric>
#include <string>

#include "formats/container/reader.h"
#include "formats/container/tile_costs.h"
#include "tests/support/checksums.h"
#include "tests/support/random_model.h"

namespace weft::container {
namespace {

using test::RandomModel;

Result read(const std::vector<uint8_t>& file) {
  Model model;
  return read_model(file, model);
}

testing::AssertionResult refused(const std::vector<uint8_t>& file, Fault fault, const std::string& words) {
  const Result result = read(file);
  if (result.fault == fault && std::string(result.reason.data()).find(words) != std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "fault " << static_cast<int>(result.fault) << ": "
                                     << result.reason.data();
}

std::vector<uint8_t> smallest_random_file() {
  std::vector<uint8_t> smallest = RandomModel(0).file();
  for (uint32_t seed = 1; seed < 40; ++seed) {
    if (std::vector<uint8_t> file = RandomModel(seed).file(); file.size() < smallest.size()) smallest = file;
  }
  return smallest;
}

std::vector<uint8_t> with_section(const std::vector<uint8_t>& file, const Section& extra) {
  Sections sections;
  EXPECT_TRUE(read_sections(file, sections).ok());
  sections.push(extra);
  return write_sections(sections);
}

TEST(Crc32c, GivesThePublishedCheckValues) {
  const std::vector<uint8_t> digits{'1', '2', '3', '4', '5', '6', '7', '8', '9'};
  EXPECT_EQ(crc32c(digits), 0xE3069283);
  EXPECT_EQ(crc32c(Bytes(digits).subspan(4), crc32c(Bytes(digits).first(4))), 0xE3069283);
  std::vector<uint8_t> counting(32);
  std::iota(counting.begin(), counting.end(), 0);
  EXPECT_EQ(crc32c(counting), 0x46DD794EU);
}

TEST(Container, ReadsBackWhatItWroteAtThePredictedSize) {
  for (uint32_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    const RandomModel random(seed, 1 + seed % 2);
    const std::vector<uint8_t> file = random.file();
    EXPECT_EQ(file.size(), file_size(random.model));
    Model model;
    const Result result = read_model(file, model);
    ASSERT_TRUE(result.ok()) << result.reason.data();
    EXPECT_EQ(model.shape, random.model.shape);
    EXPECT_EQ(model.format_version, random.model.format_version);
    EXPECT_EQ(write_model(model), file);
  }
}

TEST(Container, CutsALongNameBetweenCharacters) {
  RandomModel random(1);
  const std::string name = std::string(254, 'a') + "é";
  random.model.name = name;
  const std::vector<uint8_t> file = random.file();
  Model model;
  ASSERT_TRUE(read_model(file, model).ok());
  EXPECT_EQ(model.name, std::string(254, 'a'));
}

TEST(Container, RefusesEveryTruncationAndTrailingBytes) {
  std::vector<uint8_t> file = smallest_random_file();
  EXPECT_TRUE(refused({}, Fault::not_weft, "empty"));
  for (size_t size = 1; size < file.size(); ++size) {
    ASSERT_TRUE(refused({file.data(), file.data() + size}, Fault::truncated, "truncated")) << size;
  }
  file.push_back(0);
  EXPECT_TRUE(refused(file, Fault::damaged, "after its end"));
}

TEST(Container, RefusesAChangeToAnyByte) {
  std::vector<uint8_t> file = smallest_random_file();
  for (size_t i = 0; i < file.size(); ++i) {
    file[i] ^= 1 << (i % 8);
    ASSERT_FALSE(read(file).ok()) << i;
    file[i] ^= 1 << (i % 8);
  }
}

TEST(Container, RefusesANewerVersionByNumber) {
  std::vector<uint8_t> file = RandomModel(1).file();
  file[8] = 7;
  EXPECT_TRUE(refused(file, Fault::unsupported, "version 7"));
}

TEST(Container, SkipsAnUnknownOptionalSectionAndNamesARequiredOne) {
  const std::vector<uint8_t> file = RandomModel(1).file();
  const std::vector<uint8_t> data{1, 2, 3};
  EXPECT_TRUE(read(with_section(file, {{'N', 'E', 'W', 'S'}, 0, false, data})).ok());
  EXPECT_TRUE(
      refused(with_section(file, {{'N', 'E', 'W', 'S'}, 0, true, data}), Fault::unsupported, "'NEWS'"));
  EXPECT_TRUE(refused(with_section(file, {kTierTag, 0, true, data}), Fault::damaged, "twice"));
}

TEST(Container, RefusesASectionWhoseEndWouldWrap) {
  std::vector<uint8_t> file = RandomModel(1).file();
  store<uint64_t>(&file[32 + 16], UINT64_MAX - 8);
  test::repair_checksums(file);
  EXPECT_TRUE(refused(file, Fault::damaged, "out of place"));
}

TEST(Container, RefusesWeightsThatCouldOverflow) {
  RandomModel random(1);
  const LayerLayout layer = weight_layout(random.model.shape, random.model.outputs()).layers[1];
  const std::vector<uint8_t> good(random.model.weight_sets[0].begin(), random.model.weight_sets[0].end());
  const auto with = [&](int32_t bias, Rescale rescale) {
    std::vector<uint8_t> set = good;
    store(&set[layer.bias_offset(0, 0)], bias);
    store(&set[layer.rescale_offset(0, 0)], rescale);
    random.model.weight_sets[0] = set;
    return random.file();
  };
  EXPECT_TRUE(read(with(0, {1, 0, 1})).ok());
  EXPECT_TRUE(refused(with(INT32_MIN, {0, 0, 1}), Fault::damaged, "overflow"));
  EXPECT_TRUE(refused(with(1 << 20, {2048, 0, 1}), Fault::damaged, "overflow"));
  EXPECT_TRUE(refused(with(0, {1, 0, 0}), Fault::damaged, "overflow"));
  EXPECT_TRUE(refused(with(0, {1, 31, 1}), Fault::damaged, "overflow"));
}

TEST(Container, RefusesADescriptionThatDoesNotMatchItsData) {
  const auto changed = [](const auto& change) {
    RandomModel random(1);
    change(random.model);
    return random.file();
  };
  EXPECT_TRUE(refused(changed([](Model& m) { m.width = kMaxSide + 1; }), Fault::damaged, "16385x"));
  EXPECT_TRUE(refused(changed([](Model& m) { --m.tiers.count; }), Fault::damaged, "every mip"));
  EXPECT_TRUE(
      refused(changed([](Model& m) { m.tiers[0].weight_set = 9; }), Fault::damaged, "weight set is missing"));
  EXPECT_TRUE(refused(changed([](Model& m) { m.tiers[0].data = m.tiers[0].data.first(1); }), Fault::damaged,
                      "wrong size"));
  EXPECT_TRUE(refused(changed([](Model& m) { m.shape.hidden[0] = 12; }), Fault::damaged, "multiple of 8"));
  EXPECT_TRUE(refused(changed([](Model& m) { m.shape.fine[0].bytes = 3; }), Fault::damaged, "plane"));
  EXPECT_TRUE(refused(changed([](Model& m) { m.channels[0].knee = 0; }), Fault::damaged, "value range"));
}

Shape tiled_shape(int planes, uint8_t slots, bool blended = false) {
  Shape shape{{}, {}, 8, {}, true, blended};
  shape.fine.push({1, slots});
  shape.hidden.push(8);
  return shape.with_planes(planes);
}

TEST(Container, RefusesATiledShapeBeyondItsLimits) {
  const auto with = [](const Shape& shape) {
    RandomModel random(1, tiled_shape(1, 2));
    random.model.shape = shape;
    return random.file();
  };
  EXPECT_TRUE(read(RandomModel(1, tiled_shape(36, 4)).file()).ok());
  EXPECT_TRUE(refused(with(tiled_shape(37, 4)), Fault::damaged, "too large"));
  EXPECT_TRUE(refused(with(tiled_shape(0, 2)), Fault::damaged, "no plane"));
  EXPECT_TRUE(refused(with(tiled_shape(1, 0)), Fault::damaged, "unknown size or split"));
  EXPECT_TRUE(refused(with(tiled_shape(1, 1)), Fault::damaged, "8-bit"));
  EXPECT_TRUE(read(RandomModel(1, tiled_shape(4, 2, true)).file()).ok());
  EXPECT_TRUE(refused(with(tiled_shape(5, 2, true)), Fault::damaged, "blending"));
  EXPECT_TRUE(refused(with(tiled_shape(1, 3, true)), Fault::damaged, "blending"));
  Shape shape = tiled_shape(48, 3);
  shape.coarse.push({16, 4});
  shape.coarse.push({16, 3});
  EXPECT_TRUE(read(RandomModel(1, shape).file()).ok());
  shape.coarse.push({1, 1});
  EXPECT_TRUE(refused(with(shape), Fault::damaged, "too large"));
  shape = tiled_shape(1, 2);
  shape.synthesis = 0;
  EXPECT_TRUE(refused(with(shape), Fault::damaged, "no synthesis"));

  // After the empty name come the planes, the slots and the kind of synthesis.
  for (const auto& [at, words] : {std::pair{1, "more than 48 planes"}, {3, "unknown kind"}}) {
    std::vector<uint8_t> file = with(tiled_shape(1, 2));
    file[find_section(list_sections(file), kShapeTag, 0)->offset + at] = 49;
    test::repair_checksums(file);
    EXPECT_TRUE(refused(file, Fault::damaged, words));
  }
}

TEST(Container, RefusesClassesThatTheShapeOrTheDataLacks) {
  const auto changed = [](const auto& change) {
    RandomModel random(1, tiled_shape(5, 3));
    change(random.model.tiers[0]);
    return random.file();
  };
  EXPECT_TRUE(refused(changed([](Tier& tier) { tier.class_planes[2] = 6; }), Fault::damaged, "more planes"));
  EXPECT_TRUE(refused(changed([](Tier& tier) { tier.slices = UINT32_MAX; }), Fault::damaged, "more planes"));
  EXPECT_TRUE(refused(changed([](Tier& tier) { --tier.slices; }), Fault::damaged, "wrong size"));
  EXPECT_TRUE(refused(changed([](Tier& tier) { tier.class_planes.fill(5); }), Fault::damaged, "table"));
}

TEST(ClassTable, LeadsFromEachTileToItsSlices) {
  const ClassPlanes planes{3, 0, 7, 1};
  std::vector<uint8_t> classes(19);
  for (size_t tile = 0; tile < classes.size(); ++tile) classes[tile] = tile % 4;
  std::vector<uint8_t> runs(ClassTable::bytes_for(classes.size()));
  ClassTable::write(classes, planes, runs.data());
  EXPECT_EQ(runs, (std::vector<uint8_t>{0xAA, 0xAA, 0xCC, 0xCC, 0, 0, 0, 0, 2, 0, 4, 0, 44, 0, 0, 0}));
  const ClassTable table(runs.data(), planes);
  const auto slices = [&](size_t tile) {
    return std::pair(static_cast<int>(table.slices_of(tile).first), table.slices_of(tile).count);
  };
  EXPECT_EQ(slices(1), std::pair(3, 0));
  EXPECT_EQ(slices(15), std::pair(43, 1));
  EXPECT_EQ(slices(18), std::pair(47, 7));
  EXPECT_TRUE(table.covers(19, 54));
  EXPECT_FALSE(table.covers(19, 53) || table.covers(19, 55));
}

TEST(TileCosts, ACellPaysForItsRichestCorner) {
  Model model;
  model.width = 32;
  model.height = 16;
  model.channels.push({.storage = Storage::network});
  model.shape = tiled_shape(5, 3);
  std::vector<uint8_t> data(7 * kSliceBytes);
  data[6 * kSliceBytes] = 1;
  model.tiers.push({0, 3, 0, data, true, {1, 5, 5, 5}, 6});
  // The first tile's four columns of cells have 5 planes, and so has the last, which ends on its records.
  const double planes = (5 * 5 + 3 * 1) / 8.0;
  EXPECT_EQ(mean_multiply_adds(model), planes * 3 * kCorners * 8 + 8 * 8 + 16);
}

}  // namespace
}  // namespace weft::container
