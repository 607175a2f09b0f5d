#include "material/channels.h"
#include "material/conventions.h"
#include "material/roles.h"
#include "tests/support/texels.h"

namespace weft::test {
namespace {

using enum Role;

TEST(Export, TwoChannelsAreGreyAndAlphaOnlyIfTheSecondIsAlpha) {
  const Image pair = image_of(2, 1, 2, {204, 128, 255, 255});
  EXPECT_EQ(image_for_export(pair, {{color}, {opacity}}), pair);
  EXPECT_EQ(samples_of(image_for_export(pair, {{roughness}, {metalness}})),
            (Samples{204, 128, 0, 255, 255, 0}));
  const Image normals = image_for_export(convert_samples(pair, SampleType::f32), {{normal}, {normal}});
  EXPECT_NEAR(normals.at(0, 0, 2) * 2 - 1, 0.8, 1e-4);
  EXPECT_EQ(normals.at(1, 0, 2) * 2 - 1, 0);
}

TEST(Channels, RangesReachEveryTexelOfEveryLevel) {
  for (const SampleType type : {SampleType::u8, SampleType::u16, SampleType::f32}) {
    for (const int x : {0, 15, 16, 36}) {
      std::vector<Image> levels = {Image(37, 1, 3, type), Image(18, 1, 3, type)};
      for (Image& level : levels) fill_channel(level, 2, 1);
      levels[0].set(x, 0, 0, 1);
      levels[1].set(x / 2 % 18, 0, 2, 0);
      std::vector<float> found;
      for (const ValueRange range : value_ranges(levels)) found.insert(found.end(), {range.low, range.high});
      EXPECT_EQ(found, (std::vector<float>{0, 1, 0, 0, 0, 1})) << x;
    }
  }
}

std::string contents_of(const Material& material) {
  std::string text;
  for (const Map& map : material.maps) {
    text += map.name + ":" + describe_roles(map.channels);
    for (const int sample : texel_at(map.levels.back())) text += " " + std::to_string(sample);
    text += "; ";
  }
  return text;
}

TEST(Repack, GathersRolesFromAnySourceAndKeepsTheRest) {
  Material material =
      with_mips({map_of("c", {color, color, color}, image_of(2, 2, 3, {1, 2, 3})),
                 map_of("m", {metalness, occlusion, mask, gloss}, image_of(2, 2, 4, {10, 20, 30, 55})),
                 map_of("o", {opacity}, image_of(2, 2, 1, {99}))});
  repack(material, "ORM");
  EXPECT_EQ(contents_of(material),
            "c:color+opacity 1 2 3 99; m_mask:mask 30; wall_ORM:occlusion+roughness+metalness 20 200 10; ");
  repack(material, kSeparateMaps);
  EXPECT_EQ(contents_of(material),
            "c:color 1 2 3; c_opacity:opacity 99; m_mask:mask 30; wall_ORM_roughness:roughness 200; "
            "wall_ORM_metalness:metalness 10; wall_ORM_occlusion:occlusion 20; ");
}

TEST(Repack, FillsMissingRolesAndKeepsSixteenBits) {
  Material material = with_mips({map_of("h", {height}, image_of(2, 2, 1, {0x1235}, SampleType::u16))});
  repack(material, "ORMH");
  EXPECT_EQ(contents_of(material), "wall_ORMH:occlusion+roughness+metalness+height 65535 65535 0 4661; ");
}

TEST(Repack, APackingNamesEachRoleOnce) {
  EXPECT_EQ(parse_packing("orm"), "ORM");
  EXPECT_EQ(parse_packing("MOXS"), "MOXS");
  for (const char* text : {"OAM", "RGM", "OR", "ORMHX", "ORZ", "XXX"})
    EXPECT_FALSE(parse_packing(text)) << text;
}

}  // namespace
}  // namespace weft::test
