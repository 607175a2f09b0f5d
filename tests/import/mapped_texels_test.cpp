// Which texels --discard-unmapped keeps.
#include "import/gltf/mapped_texels.h"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>
#include <random>
#include <utility>

#include "formats/gltf/uri.h"
#include "quality/visibility.h"
#include "tests/support/input_test.h"

namespace weft::test {
namespace {

using nlohmann::json;

// The runs of a mask's line, as in "0-3 60-63".
std::string runs_of(const std::vector<uint8_t>& mask, size_t first, size_t step, int count) {
  std::vector<std::string> runs;
  for (int i = 0; i < count; ++i) {
    const int start = i;
    while (i < count && mask[first + i * step] != 0) ++i;
    if (i > start) runs.push_back(fmt::format("{}-{}", start, i - 1));
  }
  return fmt::format("{}", fmt::join(runs, " "));
}

// A model with one material and one image of 64x64, to which a test adds geometry.
class Unmapped : public InputTest {
 protected:
  static constexpr int kSide = 64;

  void SetUp() override {
    options.discard_unmapped = true;
    save("a.png", image_of(kSide, kSide, 3, {10, 20, 30}));
  }

  template <class Number>
  json view_of(const std::vector<Number>& numbers) {
    const size_t bytes = numbers.size() * sizeof(Number);
    model["bufferViews"].push_back({{"buffer", 0}, {"byteOffset", buffer.size()}, {"byteLength", bytes}});
    buffer.append(reinterpret_cast<const char*>(numbers.data()), bytes);
    return model["bufferViews"].size() - 1;
  }

  template <class Number>
  size_t accessor_of(const std::vector<Number>& numbers, int component_type, size_t components = 2) {
    const json view = view_of(numbers);
    model["accessors"].push_back({{"bufferView", view},
                                  {"componentType", component_type},
                                  {"count", numbers.size() / components},
                                  {"type", components == 2 ? "VEC2" : "SCALAR"}});
    return model["accessors"].size() - 1;
  }

  // In texels.
  size_t coordinates(std::vector<float> texels) {
    for (float& value : texels) value /= kSide;
    return accessor_of(texels, 5126);
  }
  size_t strip(float left, float top, float right, float bottom) {
    return coordinates({left, top, right, top, left, bottom, right, bottom});
  }

  json& draw(size_t accessor, int mode = 5, int material = 0) {
    json& primitives = model["meshes"][0]["primitives"];
    primitives.push_back(
        {{"attributes", {{"TEXCOORD_0", accessor}}}, {"mode", mode}, {"material", material}});
    return primitives.back();
  }

  json& texture(int material = 0) { return model["materials"][material]["emissiveTexture"]; }

  std::filesystem::path saved() {
    folder.write("m.bin", buffer);
    return folder.write("m.gltf", model.dump());
  }

  std::vector<uint8_t> touched(size_t set = 0) {
    const MaterialSource source = resolve(saved()).materials.at(set);
    if (!source.mapping) throw std::runtime_error(warnings.at(0));
    return touched_texels(*source.mapping, load_material(source, warnings));
  }

  // The columns and the rows that have a touched texel, and the count of those.
  std::string outline(size_t set = 0) {
    const std::vector<uint8_t> mask = touched(set);
    std::vector<uint8_t> columns(kSide);
    std::vector<uint8_t> rows(kSide);
    for (size_t i = 0; i < mask.size(); ++i) {
      columns[i % kSide] |= mask[i];
      rows[i / kSide] |= mask[i];
    }
    return fmt::format("{} x {}: {}", runs_of(columns, 0, 1, kSide), runs_of(rows, 0, 1, kSide),
                       std::ranges::count(mask, 1));
  }

  // The warning that says why every texel is kept, after a change to a sound model.
  std::string doubt_after(const std::string& pointer, const json& value) {
    const json sound = model;
    model[json::json_pointer(pointer)] = value;
    const bool keeps_all = load(saved()).mapped.empty();
    model = sound;
    const auto found = std::ranges::find_if(warnings, [](const std::string& text) {
      return text.find("keeps every texel") != std::string::npos;
    });
    return keeps_all && found != warnings.end() ? *found : "";
  }

  std::string buffer;
  json model = json::parse(R"({"asset": {"version": "2.0"}, "images": [{"uri": "a.png"}], "samplers": [{}],
      "textures": [{"source": 0, "sampler": 0}], "buffers": [{"uri": "m.bin"}],
      "materials": [{"name": "paint", "emissiveTexture": {"index": 0}}]})");
};

TEST_F(Unmapped, EachModeJoinsItsVerticesInItsOwnWay) {
  json& primitive = draw(coordinates({8.5, 8.5, 15.5, 8.5, 15.5, 11.5, 8.5, 11.5}));
  const auto count = [&](int mode) {
    primitive["mode"] = mode;
    return std::ranges::count(touched(), 1);
  };
  EXPECT_EQ(count(0), 4);
  EXPECT_EQ(count(1), 16);
  EXPECT_EQ(count(2), 20);
  EXPECT_EQ(count(3), 18);
  EXPECT_EQ(count(4), 8 + 7 + 4 + 2);
  EXPECT_EQ(count(5), 8 + 7 + 7 + 8);
  EXPECT_EQ(count(6), 32);
  primitive["indices"] = accessor_of<uint8_t>({0, 1, 3, 2}, 5121, 1);
  EXPECT_EQ(count(5), 32);
}

TEST_F(Unmapped, CoordinatesPastTheEdgesWrapAsTheSamplerSays) {
  draw(strip(60, -130, 70, -126));
  EXPECT_EQ(outline(), "0-5 60-63 x 0-1 62-63: 40");
  model["samplers"][0] = {{"wrapS", 33648}, {"wrapT", 33071}};
  EXPECT_EQ(outline(), "58-63 x 0-0: 6");
  model["samplers"][0] = {{"wrapS", 33071}, {"wrapT", 33648}};
  EXPECT_EQ(outline(), "60-63 x 0-1: 8");
}

TEST_F(Unmapped, AnOverriddenWrapCountsBesideTheSamplers) {
  draw(strip(70, 8, 74, 12));
  options.wrap = {Wrap::clamp, Wrap::clamp};
  EXPECT_EQ(outline(), "6-9 63-63 x 8-11: 20");
}

TEST_F(Unmapped, ATrimThatRepeatsOftenKeepsOnlyItsBand) {
  draw(strip(8, 0, 12, 64'000));
  draw(strip(-64'000, 20, 64'000, 22));
  EXPECT_EQ(outline(), fmt::format("0-63 x 0-63: {}", 4 * 64 + 2 * 60));
}

TEST_F(Unmapped, TheTransformScalesThenRotatesThenOffsetsItsOwnCoordinates) {
  const size_t second = strip(2, 1, 6, 3);
  draw(strip(40, 40, 50, 50))["attributes"]["TEXCOORD_1"] = second;
  texture()["texCoord"] = 1;
  EXPECT_EQ(outline(), "2-5 x 1-2: 8");
  texture()["texCoord"] = 0;
  // U from 4 to 12 and V from 3 to 9 become V from -12 to -4 and U from 3 to 9.
  texture()["extensions"]["KHR_texture_transform"] = {{"texCoord", 1},
                                                      {"scale", {2, 3}},
                                                      {"rotation", std::numbers::pi / 2},
                                                      {"offset", {16.5 / kSide, 32.5 / kSide}}};
  EXPECT_EQ(outline(), "19-25 x 20-28: 63");
}

TEST_F(Unmapped, QuantisedAndInterleavedCoordinatesAreRead) {
  const size_t bytes = accessor_of<uint8_t>({9, 9, 51, 102, 9, 9, 255, 102}, 5121);
  model["accessors"][bytes].update({{"normalized", true}, {"count", 2}, {"byteOffset", 2}});
  model["bufferViews"][0]["byteStride"] = 4;
  json& primitive = draw(bytes, 1);
  EXPECT_EQ(outline(), "12-63 x 25-25: 52");

  const size_t shorts = accessor_of<int16_t>({-8000, 1000, -4000, 1000}, 5122);
  model["accessors"][shorts]["normalized"] = true;
  primitive["attributes"]["TEXCOORD_0"] = shorts;
  EXPECT_EQ(outline(), "48-56 x 1-1: 9");

  primitive["attributes"]["TEXCOORD_0"] = accessor_of<uint16_t>({41, 81, 61, 81}, 5123);
  texture()["extensions"]["KHR_texture_transform"]["scale"] = {0.25 / kSide, 0.25 / kSide};
  EXPECT_EQ(outline(), "10-15 x 20-20: 6");
}

TEST_F(Unmapped, SparseValuesReplaceThoseOfTheViewOrZeros) {
  draw(coordinates({4.5, 4.5, 8.5, 8.5}), 0);
  const json indices = view_of<uint32_t>({1});
  const json values = view_of<float>({30.5F / kSide, 40.5F / kSide});
  model["accessors"][0]["sparse"] = {{"count", 1},
                                     {"indices", {{"bufferView", indices}, {"componentType", 5125}}},
                                     {"values", {{"bufferView", values}}}};
  EXPECT_EQ(outline(), "4-4 30-30 x 4-4 40-40: 2");
  model["accessors"][0].erase("bufferView");
  EXPECT_EQ(outline(), "0-0 30-30 x 0-0 40-40: 2");
}

TEST_F(Unmapped, ABufferMayBeInTheModelsText) {
  draw(strip(8, 8, 12, 10));
  model["buffers"][0]["uri"] = "data:," + percent_encode(std::exchange(buffer, ""));
  EXPECT_EQ(outline(), "8-11 x 8-9: 8");
}

TEST_F(Unmapped, ASetHasTheTrianglesOfAllItsMaterialsAndOfNoOthers) {
  model["materials"].push_back(model["materials"][0]);
  texture(1)["extensions"]["KHR_texture_transform"]["offset"] = {0.5, 0};
  model["materials"].push_back({{"name", "bump"}, {"occlusionTexture", {{"index", 0}}}});
  draw(strip(0, 0, 4, 4));
  draw(strip(0, 8, 4, 12), 5, 1);
  draw(strip(0, 16, 4, 20), 5, 2);
  EXPECT_EQ(outline(0), "0-3 32-35 x 0-3 8-11: 32");
  EXPECT_EQ(outline(1), "0-3 x 16-19: 16");

  model["meshes"][0]["primitives"][0]["extensions"]["KHR_materials_variants"]["mappings"] = {
      {{"material", 2}, {"variants", {0}}}};
  EXPECT_EQ(outline(1), "0-3 x 0-3 16-19: 32");
  model["materials"][1]["extensions"]["MSFT_lod"]["ids"] = {2};
  EXPECT_EQ(outline(1), "0-3 x 0-3 8-11 16-19: 48");
}

TEST_F(Unmapped, EachMipHasAMarginOfItsOwnTexelsThatCrossesOnlyARepeatingEdge) {
  draw(strip(2, 30, 4, 32));
  Material material = load(saved());
  ASSERT_EQ(material.mapped.size(), 7U);
  EXPECT_EQ(runs_of(material.mapped[0], 30UL * 64, 1, 64), "0-11 58-63");
  EXPECT_EQ(runs_of(material.mapped[0], 2, 64, 64), "22-39");
  EXPECT_EQ(runs_of(material.mapped[1], 15UL * 32, 1, 32), "0-9 25-31");
  EXPECT_EQ(runs_of(material.mapped[1], 1, 32, 32), "7-23");
  EXPECT_EQ(material.mapped[2], std::vector<uint8_t>(256, 1));
  EXPECT_DOUBLE_EQ(unmapped_share(material), 1 - 18.0 * 18 / 64 / 64);
  model["samplers"][0]["wrapS"] = 33648;
  material = load(saved());
  EXPECT_EQ(runs_of(material.mapped[0], 30UL * 64, 1, 64), "0-11");
}

TEST(MappedTexels, NoFilterTapFromAnyPointOfATriangleIsDropped) {
  std::mt19937 random(1);
  const auto uniform = [&](double low, double high) { return low + (high - low) * random() / 4294967296.0; };
  const auto wrapped = [](double at, int side, GltfWrap wrap) {
    const auto texel = static_cast<int>(std::floor(at));
    if (wrap == GltfWrap::clamp) return std::clamp(texel, 0, side - 1);
    const int twice = (texel % (2 * side) + 2 * side) % (2 * side);
    return wrap == GltfWrap::mirror && twice >= side ? 2 * side - 1 - twice : twice % side;
  };
  Material material;
  material.width = 301;
  material.height = 150;
  for (int trial = 0; trial < 45; ++trial) {
    const std::array wrap{static_cast<GltfWrap>(trial % 3), static_cast<GltfWrap>(trial / 3 % 3)};
    const std::array centre{uniform(-1.5, 2.5), uniform(-1.5, 2.5)};
    UvTriangle triangle;
    for (auto& corner : triangle) {
      for (const int axis : {0, 1}) corner[axis] = static_cast<float>(centre[axis] + uniform(-0.3, 0.3));
    }
    for (const int axis : {0, 1})
      material.wrap[axis] = wrap[axis] == GltfWrap::repeat ? Wrap::repeat : Wrap::clamp;
    Mapping mapping;
    mapping.triangles[wrap] = {triangle};
    material.mapped = mapped_texels(mapping, material);
    EXPECT_GT(unmapped_share(material), 0.6);
    for (int sample = 0; sample < 2000; ++sample) {
      const int mip = sample % 4;
      const std::array sides{mip_side(material.width, mip), mip_side(material.height, mip)};
      // Half of the points are on an edge, and all taps are as far as they can be.
      const double a = uniform(0, 1);
      const double b = (1 - a) * std::min(1.0, uniform(0, 2));
      std::array<int, 2> texel{};
      for (const int axis : {0, 1}) {
        const double at = a * triangle[sample % 3][axis] + b * triangle[(sample + 1) % 3][axis] +
                          (1 - a - b) * triangle[(sample + 2) % 3][axis];
        texel[axis] =
            wrapped(at * sides[axis] + (random() % 2 == 0 ? 7.999 : -7.999), sides[axis], wrap[axis]);
      }
      ASSERT_EQ(material.mapped[mip][texel[1] * sides[0] + texel[0]], 1) << trial << " " << mip;
    }
  }
}

TEST_F(Unmapped, AnyDoubtKeepsEveryTexelAndIsNamed) {
  const size_t indices = accessor_of<uint16_t>({0, 1, 2, 3}, 5123, 1);
  draw(strip(8, 8, 12, 12))["indices"] = indices;
  const size_t far_index = accessor_of<uint16_t>({0, 1, 4}, 5123, 1);
  const size_t not_finite = coordinates({0, 0, 1, NAN, 2, 2, 3, 3});
  const json empty = json::object();
  const json animation = json::parse(R"([{"samplers": [{"input": 0, "output": 0}], "channels": [{"sampler": 0,
      "target": {"extensions": {"KHR_animation_pointer":
        {"pointer": "/materials/0/emissiveTexture/extensions/KHR_texture_transform/offset"}}}}]}])");
  const std::string primitive = "/meshes/0/primitives/0";
  EXPECT_EQ(doubt_after(primitive + "/targets/0/POSITION", 1), "");
  const std::vector<std::tuple<std::string, json, std::string>> cases = {
      {primitive + "/extensions/KHR_draco_mesh_compression", empty,
       "KHR_draco_mesh_compression: Weft cannot"},
      {"/bufferViews/1/extensions/EXT_meshopt_compression", empty, "EXT_meshopt_compression: Weft cannot"},
      {"/bufferViews/0/extensions/KHR_meshopt_compression", empty, "KHR_meshopt_compression: Weft cannot"},
      {primitive + "/extensions/ACME_patches", empty, "ACME_patches"},
      {"/materials/0/extensions/ACME_scroll", empty, "ACME_scroll"},
      {"/samplers/0/extensions/ACME_border", empty, "emissiveTexture: an animation or an unknown extension"},
      {"/animations", animation, "emissiveTexture: an animation"},
      {"/extensions/KHR_interactivity/graphs", "KHR_texture_transform", "KHR_interactivity"},
      {primitive + "/targets/0/TEXCOORD_0", 1, "morphs TEXCOORD_0"},
      {"/materials/0/emissiveTexture/texCoord", 1, "TEXCOORD_1"},
      {primitive + "/material", nullptr, "no mesh is drawn"},
      {primitive + "/material", 1, "primitives[0].material"},
      {primitive + "/indices", far_index, "has the index 4, and 4 vertices"},
      {primitive + "/attributes/TEXCOORD_0", not_finite, "nan"},
      {"/accessors/1/bufferView", nullptr, "bufferView"},
      {"/accessors/1/count", 5, "inside its buffer view"},
      {"/bufferViews/1/byteOffset", 1000, "m.bin: ends too soon"},
      {"/buffers/0/uri", "gone.bin", "gone.bin"}};
  for (const auto& [pointer, value, part] : cases) {
    const std::string warning = doubt_after(pointer, value);
    EXPECT_TRUE(warning.starts_with("paint: ") && warning.find(part) != std::string::npos)
        << pointer << ": " << warning;
  }
}

TEST_F(Unmapped, OneMeshThatCannotBeReadKeepsOnlyItsOwnSetWhole) {
  model["materials"].push_back({{"name", "bump"}, {"occlusionTexture", {{"index", 0}}}});
  draw(strip(0, 0, 4, 4));
  draw(strip(0, 0, 4, 4), 5, 1);
  draw(strip(0, 0, 4, 4), 5, 1)["extensions"]["KHR_draco_mesh_compression"] = json::object();
  const std::vector<Material> materials = load_all(saved());
  EXPECT_FALSE(materials.at(0).mapped.empty());
  EXPECT_TRUE(materials.at(1).mapped.empty());
}

TEST_F(Unmapped, ItIsOffByDefaultAndNeedsAModel) {
  draw(strip(0, 0, 4, 4));
  fill("wall_Color.png", {1, 2, 3});
  EXPECT_TRUE(refuses("wall_Color.png", {"--discard-unmapped", "wall is not from a glTF model"}));
  warnings = resolve_input({saved(), folder / "wall_Color.png"}, options).warnings;
  EXPECT_EQ(warnings_with("keeps every texel of wall,"), 1);
  options.discard_unmapped = false;
  EXPECT_TRUE(load(saved()).mapped.empty());
  EXPECT_FALSE(resolve(saved()).notes.consulted.contains(folder / "m.bin"));
}

TEST(MappedTexels, OpacityMattersWhereItIsMappedAndTheRestWhereItAlsoShows) {
  Material material;
  material.width = 8;
  material.height = 1;
  material.mapped = {{0, 0, 1, 1, 1, 1, 1, 0}};
  Map& map = material.maps.emplace_back();
  map.channels = {{Role::opacity}};
  map.levels.push_back(image_of(8, 1, 1, {255, 255, 255, 0, 0, 0, 0, 0}));
  const auto runs = [&](Role role) {
    const encoder::Visibility visibility(material, 0);
    return runs_of({visibility.mask(role).begin(), visibility.mask(role).end()}, 0, 1, 8);
  };
  EXPECT_EQ(runs(Role::color), "2-6");
  material.discard_hidden = true;
  EXPECT_EQ(runs(Role::color), "2-3");
  EXPECT_EQ(runs(Role::opacity), "2-6");
}

}  // namespace
}  // namespace weft::test
