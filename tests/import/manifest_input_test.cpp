#include <cstdio>

#include "formats/json/json.h"
#include "formats/manifest/labels.h"
#include "pipeline/inspect/inspect.h"
#include "tests/support/input_test.h"

namespace weft::test {
namespace {

class ManifestInput : public InputTest {
 protected:
  void SetUp() override {
    fill("maps/wall_c.png", {1, 2, 3, 100});
    fill("maps/réflexion.png", {10, 20, 30});
  }

  Material load_text(const std::string& text) { return load(folder.write("m.json", text)); }

  // A manifest of the three-channel image, with more keys in its entry.
  static std::string with_keys(const std::string& keys) {
    return R"({"textures": [{"fileName": "maps/réflexion.png", )" + keys + "}]}";
  }

  const std::string clean = R"({"textures": [
    {"fileName": "maps/wall_c.png", "isSRGB": true, "semantics": {"Albedo": "RGB", "AlphaMask": "A"}},
    {"fileName": "maps/réflexion.png", "bcFormat": "BC7", "semantics": {"AO": "R", "roughness": "G", "Metallic": "B"}}
  ]})";
  const std::string clean_summary =
      "wall_c color+opacity srgb 1 2 3 100; réflexion occlusion+roughness+metalness 10 20 30";
};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
  return text;
}

std::string as_utf16(const std::string& latin1, bool little) {
  std::string text;
  for (const char c : latin1) text += little ? std::string{c, 0} : std::string{0, c};
  return text;
}

TEST_F(ManifestInput, RtxntcsFormLoadsUnchanged) {
  options.strict = true;
  const Material material = load_text(clean);
  EXPECT_EQ(summary_of(material), clean_summary);
  EXPECT_FALSE(material.maps[0].channels[3].srgb);
  EXPECT_EQ(material.maps[1].block_format, "BC7");
}

TEST_F(ManifestInput, HoweverItIsSavedItGivesTheSameMaterial) {
  const std::string latin1 = replaced(clean, "é", "\xe9");
  for (const std::string& text :
       {"\xef\xbb\xbf" + clean, "\xff\xfe" + as_utf16(latin1, true), "\xfe\xff" + as_utf16(latin1, false),
        as_utf16(latin1, true), latin1, replaced(clean, "\n", "\r\n"), replaced(clean, "maps/", "maps\\\\"),
        replaced(clean, "maps/r", "maps\\r"), replaced(replaced(clean, "maps", "MAPS"), ".png", ".PNG"),
        "\xef\xbb\xbf\xef\xbb\xbf" + clean + "\x1a", clean + std::string(3, 0), clean + "/* open",
        "\xff\xfe" + std::string(2, 0) + as_utf16(as_utf16(latin1, true), true),
        replaced(clean, R"("AO")", R"("comment": 1, "comment": 2, "AO")"),
        R"({"comment": "a", "comment": "b", "$note": 1, "$note": 2,)" + clean.substr(1),
        "// wall\n" + replaced(clean, "}}", "}, /* more */ }")}) {
    EXPECT_EQ(summary_of(load_text(text)), clean_summary) << text;
  }
}

TEST_F(ManifestInput, TextThatIsNotUtf8IsGuessedToBeWindows1252) {
  const Material material = load_text(R"({"name": ")" + std::string("\x80\x81\xa9") +
                                      R"(", "textures": [{"fileName": "maps/wall_c.png"}]})");
  EXPECT_EQ(material.name, "€\u0081©");
  EXPECT_EQ(warnings_with("Windows-1252"), 1);
}

TEST_F(ManifestInput, ComesFromAnyFileOrStandardInput) {
  EXPECT_EQ(summary_of(load(folder.write("m.txt", clean))), clean_summary);
  const std::string text = replaced(clean, "maps/", (folder / "maps/").string());
  ASSERT_NE(std::freopen(folder.write("m.json", text).c_str(), "rb", stdin), nullptr);
  EXPECT_EQ(summary_of(load_material(resolve_input({"-"}, options).materials.at(0), warnings)),
            clean_summary);
}

TEST_F(ManifestInput, SemanticsNameTheChannelsAfterTheSwizzle) {
  EXPECT_EQ(
      summary_of(load_text(with_keys(
          R"("name": "x", "channelSwizzle": "BG", "semantics": {"Metalness": "R", "Glossiness": "G"})"))),
      "x metalness+gloss 30 20");
  EXPECT_EQ(
      summary_of(load_text(with_keys(R"("name": "x", "channelSwizzle": "B", "semantics": {"Displ": "B"})"))),
      "x height 30");
}

TEST_F(ManifestInput, SetsTheSizeFlipsAndOrdersMaps) {
  save("ramp.png", image_of(1, 2, 1, {0, 200}));
  const Material material = load_text(R"({"width": 2, "height": 2, "textures": [
    {"fileName": "maps/wall_c.png", "firstChannel": 4}, {"fileName": "ramp.png", "verticalFlip": true}]})");
  EXPECT_EQ(samples_of(material.maps[0].levels[0]), (Samples{200, 200, 0, 0}));
  EXPECT_EQ(material.maps[1].levels[0], image_of(2, 2, 4, {1, 2, 3, 100}));
}

TEST_F(ManifestInput, AMipFindsItsTextureByName) {
  save("small.png", image_of(2, 2, 3, {7, 8, 9}));
  const Material material = load_text(R"({"textures": [{"fileName": "small.png", "name": "x", "mipLevel": 1},
    {"fileName": "maps/wall_c.png"}, {"fileName": "maps/réflexion.png", "name": "x"}]})");
  EXPECT_FALSE(material.maps.at(0).handmade_mips);
  EXPECT_EQ(texel_at(material.maps.at(1).levels[2]), (Samples{7, 8, 9}));
}

TEST_F(ManifestInput, OurOwnKeysReachTheMaterialAndOptionsOverrideThem) {
  const std::string text =
      R"({"name": "wall", "wrap": ["repeat", "clamp"], "bpp": 3.5, "discardHidden": true, "textures": [
    {"fileName": "maps/wall_c.png", "semantics": {"Albedo": "RGB", "Alpha": "A"}, "alphaCutoff": 0.25, "lossFunctionScale": [1, 1, 1, 4]},
    {"fileName": "maps/wall_c.png", "channelSwizzle": "AAA", "semantics": {"Normal": "RGB"}, "normalConvention": "DirectX", "plain": true, "minPsnr": 40}]})";
  const Material material = load_text(text);
  EXPECT_EQ(material.name, "wall");
  EXPECT_EQ(material.wrap, (std::array{Wrap::repeat, Wrap::clamp}));
  EXPECT_EQ(material.bpp, 3.5);
  EXPECT_TRUE(material.discard_hidden);
  EXPECT_EQ(material.maps[0].alpha_cutoff, 0.25F);
  EXPECT_EQ(material.maps[0].channels[3].loss_weight, 4);
  EXPECT_EQ(material.maps[1].name, "wall_c_2");
  EXPECT_EQ(material.maps[1].normal_convention, NormalConvention::directx);
  EXPECT_TRUE(material.maps[1].plain);
  EXPECT_EQ(material.maps[1].min_psnr, 40);
  options.alpha_cutoff = 0.75F;
  EXPECT_EQ(load_text(text).maps[0].alpha_cutoff, 0.75F);
}

TEST_F(ManifestInput, AUdimPatternGivesAMaterialForEachTile) {
  for (const char* name : {"c.1001.png", "c.1002.png", "r.1002.png"}) fill(name, {5});
  const std::vector<Material> tiles = load_all(folder.write(
      "door.json", R"({"textures": [{"fileName": "c.<UDIM>.png"}, {"fileName": "r.<UDIM>.png"}]})"));
  ASSERT_EQ(tiles.size(), 2U);
  EXPECT_EQ(tiles[1].name, "door.1002");
  EXPECT_EQ(summary_of(tiles[0]), "c.1001 data 5");
  EXPECT_EQ(summary_of(tiles[1]), "c.1002 data 5; r.1002 data 5");
}

TEST_F(ManifestInput, AnErrorGivesTheFileTheKeyAndWhatWasExpected) {
  const std::pair<std::string, std::vector<std::string>> mistakes[] = {
      {with_keys(R"("isSrgb": true)"), {"textures[0]", "did you mean \"isSRGB\""}},
      {with_keys(R"("chanelSwizle": "R")"), {"did you mean \"channelSwizzle\""}},
      {with_keys(R"("semantics": {"Roughnes": "R"})"), {"did you mean \"Roughness\""}},
      {with_keys(R"("isSRGB": "yes")"), {"textures[0].isSRGB", "true or false", "\"yes\""}},
      {with_keys(R"("channelSwizzle": "RGX")"), {"channelSwizzle", "R, G, B and A"}},
      {with_keys(R"("semantics": {"Albedo": "BGA"})"), {"semantics.Albedo", "neighbouring"}},
      {with_keys(R"("firstChannel": 14)"), {"firstChannel", "at most 13"}},
      {with_keys(R"("firstChannel": 0}, {"fileName": "maps/wall_c.png", "firstChannel": 2)"),
       {"textures[1].firstChannel", "overlap"}},
      {with_keys(R"("lossFunctionScale": [1, 2])"), {"lossFunctionScale", "or 3"}},
      {with_keys(R"("lossFunctionScale": -1)"), {"lossFunctionScale", "from 0"}},
      {with_keys(R"("bcFormat": "BC8")"), {"bcFormat", "BC6H"}},
      {with_keys(R"("mipLevel": 1)"), {"textures[0].name", "mipLevel 0"}},
      {with_keys(R"("name": "a", "name": "b")"), {"\"name\"", "twice"}},
      {R"({"texture": []})", {"did you mean \"textures\""}},
      {R"({"textures": [{}]})", {"textures[0]", "fileName"}},
      {R"({"width": 16385, "textures": []})", {"width", "16384"}},
      {R"({"textures": [{"fileName": "maps\wall_c.png"}]})", {"line 1", "write / or \\\\"}},
      {clean.substr(0, 80), {"line 2"}},
      {"{,}", {"line 1, column 2", "not valid JSON"}},
      {"{\n\"textures\": [,]}", {"line 2, column 14", "not valid JSON"}},
      {"{\"name\": \"a\\n\\n\",\n“textures”: []}", {"line 2, column 1", "straight double quotes"}},
      {"{\"name\": \"wall,\n\"textures\": []}", {"line 1", "not closed"}},
      {R"({"width": NaN })", {"line 1, column 11", "Found NaN"}},
      {R"({"width": 1.8e308})", {"line 1", "too large"}},
      {R"({"width": "\uDC00"})", {"width", "an integer"}},
      {std::string("\xff\xfe{\0\0\xd8}\0", 8), {"damaged UTF-16"}},
      {"", {"empty"}},
      {"[]", {"an object"}},
      {std::string(100000, '['), {"deeper", "128"}}};
  for (auto mistake : mistakes) {
    mistake.second.emplace_back("m.json");
    EXPECT_TRUE(refuses(folder.write("m.json", mistake.first), mistake.second));
  }
  EXPECT_TRUE(
      refuses(folder.write("m.json", replaced(clean, "wall_c", "gone")), {"gone.png", "no such file"}));
  std::filesystem::resize_file(folder / "m.json", (16 << 20) + 1);
  EXPECT_TRUE(refuses("m.json", {"m.json", "16 MiB"}));
}

TEST_F(ManifestInput, TheSchemaNamesTheKeysAndLabelsThatAreRead) {
  Notes notes;
  const std::filesystem::path file = std::filesystem::path(WEFT_SOURCE_DIR) / "docs/manifest.schema.json";
  const JsonValue schema = JsonValue::parse(read_whole_file(file, 1 << 20), "schema", notes).at("$defs");
  for (const std::string& key : schema.at("texture").at("properties").keys()) {
    const std::string entry =
        R"({"textures": [{")" + key + (key == "fileName" ? "\": []}]}" : R"(": [], "fileName": "a.png"}]})");
    EXPECT_TRUE(refuses(folder.write("m.json", entry), {"textures[0]." + key + ": expected"}));
  }
  const JsonValue labels = schema.at("label").at("anyOf").item(0).at("enum");
  ASSERT_EQ(labels.size(), std::size(kManifestLabels));
  for (size_t i = 0; i < labels.size(); ++i) EXPECT_EQ(labels.item(i).text(), kManifestLabels[i].first);
}

TEST_F(ManifestInput, AnotherToolsKeyIsOnlyAWarning) {
  EXPECT_EQ(load_text(with_keys(R"("assetId": 7, "comment": "")")).maps.size(), 1U);
  EXPECT_EQ(warnings_with("unknown key"), 1);
}

TEST_F(ManifestInput, OneWrittenByInspectGivesTheSameMaterialsWithNoGuesses) {
  save("in/a_color.png", noise_image(8, 8, 4));
  save("in/a_color.mip2.png", noise_image(2, 2, 3));
  save("in/a_normal.png", image_of(4, 4, 3, {204, 128, 0, 100, 90, 0}));
  save("in/a_MetallicSmoothness.png", noise_image(8, 8, 4));
  save("in/b_opacity.png", image_of(8, 8, 3, {0, 0, 0, 255, 255, 255}));
  save("in/b_wetness.png", noise_image(8, 8, 2, 1, SampleType::u16));
  options.loss_weights = {{"gloss", 0.3F}};
  const std::vector<Material> before = load_all("in");
  EXPECT_EQ(inspect({{folder / "in"}, options, {}, folder / "elsewhere/m.json"}, warnings).written.size(),
            1U);
  EXPECT_NE(folder.read("elsewhere/m.json").find("\"../in/a_color.png\""), std::string::npos);

  options = {};
  options.strict = true;
  const std::vector<Material> after = load_all("elsewhere/m.json");
  ASSERT_EQ(after.size(), 2U);
  for (size_t m = 0; m < after.size(); ++m) {
    ASSERT_EQ(summary_of(after[m]), summary_of(before[m]));
    EXPECT_EQ(after[m].name, before[m].name);
    EXPECT_EQ(after[m].wrap, before[m].wrap);
    for (size_t i = 0; i < after[m].maps.size(); ++i) {
      EXPECT_EQ(after[m].maps[i].levels, before[m].maps[i].levels);
      EXPECT_EQ(after[m].maps[i].alpha_cutoff, before[m].maps[i].alpha_cutoff);
      EXPECT_EQ(after[m].maps[i].channels.back().loss_weight, before[m].maps[i].channels.back().loss_weight);
    }
  }
}

}  // namespace
}  // namespace weft::test
