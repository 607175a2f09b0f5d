#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>

#include "formats/gltf/uri.h"
#include "import/gltf/model.h"
#include "pipeline/compress/model_output.h"
#include "pipeline/inspect/inspect.h"
#include "tests/support/image_files.h"
#include "tests/support/input_test.h"

namespace weft::test {
namespace {

using nlohmann::json;

// Texture i shows image i.
std::string gltf_text(const std::string& images, const std::string& materials, const std::string& more = "") {
  return R"({"asset": {"version": "2.0"}, "textures": [{"source": 0}, {"source": 1}, {"source": 2}], "images": [)" +
         images + R"(], "materials": [)" + materials + "]" + more + "}";
}

std::string glb_file(std::string text, std::string binary) {
  text.resize((text.size() + 3) / 4 * 4, ' ');
  binary.resize((binary.size() + 3) / 4 * 4);
  return "glTF" + little(2) + little(28 + text.size() + binary.size()) + little(text.size()) + "JSON" + text +
         little(binary.size()) + std::string("BIN\0", 4) + binary;
}

std::string base64(const std::string& bytes) {
  std::string text;
  for (size_t bit = 0; bit < bytes.size() * 8; bit += 6) {
    const unsigned pair =
        static_cast<uint8_t>(bytes[bit / 8]) << 8 | static_cast<uint8_t>(bytes[bit / 8 + 1]);
    text += "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"[pair >> (10 - bit % 8) & 63];
  }
  return text + std::string((4 - text.size() % 4) % 4, '=');
}

const char* const kColored = R"({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})";

class ModelInput : public InputTest {
 protected:
  void SetUp() override {
    folder.write("a.png", png);
    fill("b.png", {10, 20, 30, 40});
  }

  static json model_of(const std::string& materials) {
    return json::parse(gltf_text(R"({"uri": "b.png"}, {"uri": "a.png"}, {"uri": "b.png"})", materials));
  }

  std::filesystem::path save_model(const json& model) { return folder.write("m.gltf", model.dump()); }

  std::vector<Material> load_model(const std::string& materials) {
    return load_all(save_model(model_of(materials)));
  }

  // What the written model tells an engine about its first material.
  json written_sets(const json& model) {
    const Input input = resolve(save_model(model));
    const std::vector<std::filesystem::path> files(input.materials.size(), folder / "m.weft");
    const std::vector<ModelFile> written =
        weft::write_model(*input.model, input.materials, files, folder / "out.gltf");
    return json::parse(
        as_text(written.front().bytes))["materials"][0]["extensions"]["WEFT_compressed_textures"]["sets"];
  }

  std::string slots_of_sets(const json& model) {
    std::string text;
    for (const json& set : written_sets(model))
      text += fmt::format("{}{}", text.empty() ? "" : "; ",
                          fmt::join(set.at("textures").get<std::vector<std::string>>(), " "));
    return text;
  }

  // A model whose image is 4 bytes into buffer 0.
  [[nodiscard]] std::string with_view(const std::string& buffer) const {
    return gltf_text(R"({"bufferView": 0})", kColored,
                     R"(, "bufferViews": [{"buffer": 0, "byteOffset": 4, "byteLength": )" +
                         std::to_string(png.size()) + R"(}], "buffers": [{)" + buffer + "}]");
  }

  void write_model(const std::string& from, const std::string& to) {
    const Input input = resolve(from);
    std::vector<std::filesystem::path> files;
    files.reserve(input.materials.size());
    for (const MaterialSource& source : input.materials)
      files.push_back(folder / "weft files" / (source.name + ".weft"));
    Outputs outputs(input.files);
    stage_model(input, files, folder / to, Originals::keep, outputs);
    outputs.commit();
  }

  const Image image = noise_image(4, 4, 3);
  const std::string png{as_text(encode_png(image))};
};

TEST_F(ModelInput, AnImageIsTheSameWhereverItIsKept) {
  folder.write("m.bin", "mesh" + png);
  for (const std::string& model :
       {gltf_text(R"({"uri": "a.png"})", kColored),
        gltf_text(R"({"uri": "data:;base64,)" + base64(png) + "\"}", kColored),
        gltf_text(R"({"uri": "data:image/png,)" + percent_encode(png) + "\"}", kColored),
        glb_file(with_view(""), "mesh" + png), with_view(R"("uri": "m.bin")"),
        with_view(R"("uri": "data:application/octet-stream;base64,)" + base64("mesh" + png) + "\"")}) {
    EXPECT_EQ(load(folder.write(model[0] == '{' ? "m.gltf" : "m.glb", model)).maps.at(0).levels[0], image);
  }
}

TEST_F(ModelInput, AUriIsDecodedOnce) {
  const std::pair<std::string, std::string> names[] = {{"a%20b.png", "a b"},
                                                       {"%E6%BC%A2.png", "漢"},
                                                       {"a+b%2520.png", "a+b%20"},
                                                       {"100%.png", "100%"},
                                                       {"Maps\\\\C.PNG", "maps/c"}};
  for (const auto& [uri, stem] : names) {
    folder.write(stem + ".png", png);
    const Input input =
        resolve(folder.write("m.gltf", "\xef\xbb\xbf" + gltf_text(R"({"uri": ")" + uri + "\"}", kColored)));
    EXPECT_EQ(input.materials.at(0).maps.at(0).levels[0].image.file, folder / (stem + ".png"));
  }
}

TEST_F(ModelInput, TheSlotDecidesHowAnImageIsRead) {
  const std::vector<Material> materials = load_model(
      std::string(
          R"({"occlusionTexture": {"index": 0}, "pbrMetallicRoughness": {"metallicRoughnessTexture": {"index": 2}}},)") +
      kColored + R"(, {"occlusionTexture": {"index": 0}})");
  ASSERT_EQ(materials.size(), 3U);
  EXPECT_EQ(summary_of(materials[0]), "b occlusion+roughness+metalness 10 20 30");
  EXPECT_EQ(summary_of(materials[1]), "b color srgb 10 20 30");
  EXPECT_EQ(summary_of(materials[2]), "b occlusion 10");
}

TEST_F(ModelInput, OtherCoordinatesMakeAnotherSet) {
  for (const std::string place :
       {R"("texCoord": 1)", R"("extensions": {"KHR_texture_transform": {"scale": [2, 2]}})"}) {
    const std::vector<Material> sets = load_model(
        R"({"name": "wall", "emissiveTexture": {"index": 1}, "normalTexture": {"index": 1}, "occlusionTexture": {"index": 0, )" +
        place + "}}");
    ASSERT_EQ(sets.size(), 2U);
    EXPECT_EQ(sets[1].name + ": " + summary_of(sets[1]), "wall_occlusion: b occlusion 10");
    EXPECT_EQ(warnings_with("other texture coordinates"), 1);
  }
  const char* identity =
      R"({"emissiveTexture": {"index": 1}, "occlusionTexture": {"index": 0, "extensions": {"KHR_texture_transform": {"offset": [0, 0]}}}})";
  EXPECT_EQ(load_model(identity).size(), 1U);
}

TEST_F(ModelInput, AnAnimatedTransformSharesASetOnlyWithThoseThatMoveAlike) {
  json model = model_of(
      R"({"emissiveTexture": {"index": 0}, "normalTexture": {"index": 1}, "occlusionTexture": {"index": 1}})");
  json& animation = model["animations"][0];
  const auto animate = [&](const std::string& slot, int output) {
    json channel = {{"sampler", animation["samplers"].size()}};
    channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"] =
        "/materials/0/" + slot + "/extensions/KHR_texture_transform/offset";
    animation["channels"].push_back(channel);
    animation["samplers"].push_back({{"input", 0}, {"output", output}});
  };
  animate("emissiveTexture", 1);
  EXPECT_EQ(slots_of_sets(model), "normalTexture occlusionTexture; emissiveTexture");
  animate("occlusionTexture", 1);
  EXPECT_EQ(slots_of_sets(model), "normalTexture; occlusionTexture emissiveTexture");
  animate("normalTexture", 2);
  EXPECT_EQ(slots_of_sets(model), "normalTexture; occlusionTexture emissiveTexture");
}

TEST_F(ModelInput, MaterialsWithTheSameTexturesShareASetAndItsCutoff) {
  const std::vector<Material> sets =
      load_model(std::string(kColored) + R"(, {"name": "plain"}, {"alphaMode": "MASK", "alphaCutoff": 0.2,
      "pbrMetallicRoughness": {"baseColorTexture": {"index": 2}, "baseColorFactor": [1, 1, 1, 0.5]}})");
  ASSERT_EQ(sets.size(), 1U);
  EXPECT_EQ(summary_of(sets[0]), "b color+opacity srgb 10 20 30 40");
  EXPECT_EQ(sets[0].maps[0].alpha_cutoff, 0.4F);
}

TEST_F(ModelInput, AnOpaqueMaterialKeepsItsHiddenColorsOrIsWarnedOf) {
  const auto colored = [](const std::string& keys) { return "{" + keys + ", " + (kColored + 1); };
  save("b.png", image_of(2, 2, 4, {255, 0, 0, 255, 0, 255, 0, 0}));
  for (const char* opaque :
       {R"("name": "wall")", R"("name": "wall", "alphaMode": "MASK", "alphaCutoff": 0)"}) {
    EXPECT_EQ(texel_at(load_model(colored(opaque)).at(0).maps[0].levels[1]), (Samples{188, 188, 0}));
    for (const char* other : {R"("alphaMode": "MASK")", R"("alphaMode": "BLEND")"}) {
      EXPECT_EQ(load_model(colored(other) + "," + colored(opaque)).size(), 1U);
      EXPECT_EQ(warnings_with("wall: is opaque, but shares"), 1);
    }
  }
  fill("b.png", {1, 2, 3});
  EXPECT_EQ(load_model(colored(R"("alphaMode": "MASK")") + "," + kColored).size(), 1U);
  EXPECT_EQ(warnings.size(), 0U);
}

TEST_F(ModelInput, TheSamplerGivesTheWrapModesAndRepeatIsItsDefault) {
  save("b.png", image_of(8, 1, 1, {0, 30, 60, 90, 120, 150, 180, 210}));
  json model = model_of(kColored);
  EXPECT_EQ(load(save_model(model)).wrap, (std::array{Wrap::repeat, Wrap::repeat}));
  model["textures"][0]["sampler"] = 0;
  model["samplers"][0] = json::object();
  EXPECT_EQ(load(save_model(model)).wrap, (std::array{Wrap::repeat, Wrap::repeat}));
  model["samplers"][0]["wrapT"] = 33648;
  EXPECT_EQ(load(save_model(model)).wrap, (std::array{Wrap::repeat, Wrap::clamp}));
}

TEST_F(ModelInput, OtherWrapModesMakeAnotherSet) {
  json model = model_of(
      R"({"occlusionTexture": {"index": 0}, "emissiveTexture": {"index": 1}}, {"occlusionTexture": {"index": 2}})");
  model["textures"][0]["sampler"] = 0;
  model["samplers"][0]["wrapS"] = 33071;
  const std::vector<Material> sets = load_all(save_model(model));
  ASSERT_EQ(sets.size(), 3U);
  EXPECT_EQ(warnings_with("emissiveTexture has other wrap modes"), 1);
  EXPECT_EQ(sets[0].wrap[0], Wrap::clamp);
  EXPECT_EQ(sets[1].wrap[0], Wrap::repeat);
  EXPECT_EQ(sets[2].wrap[0], Wrap::repeat);
}

TEST_F(ModelInput, AMapThatIsSampledNearestGrowsByRepeatingTexels) {
  save("b.png", image_of(2, 1, 1, {10, 250}));
  save("a.png", image_of(4, 1, 1, {7}));
  json model = model_of(R"({"occlusionTexture": {"index": 0}, "emissiveTexture": {"index": 1}})");
  model["textures"][0]["sampler"] = 0;
  model["samplers"][0]["magFilter"] = 9728;
  EXPECT_EQ(inspect({{save_model(model)}, {}, {}, folder / "m.json"}, warnings).written.size(), 1U);
  for (const char* name : {"m.gltf", "m.json"})
    EXPECT_EQ(samples_of(load(name).maps.at(0).levels[0]), (Samples{10, 10, 250, 250})) << name;
  model["samplers"][0]["magFilter"] = 9729;
  EXPECT_EQ(samples_of(load(save_model(model)).maps.at(0).levels[0]), (Samples{70, 70, 190, 190}));
}

TEST_F(ModelInput, AnEngineCanTellTwoWorkflowsApart) {
  json model = model_of(R"({"normalTexture": {"index": 1},
      "pbrMetallicRoughness": {"baseColorTexture": {"index": 1}, "baseColorFactor": [1, 1, 1, 0.8]},
      "extensions": {"KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": {"index": 0}, "diffuseFactor": [1, 1, 1, 0.5]}}})");
  EXPECT_EQ(written_sets(model).at(0).at("maps"), json({{"diffuseTexture", "b"}}));

  json& material = model["materials"][0];
  material["alphaMode"] = "MASK";
  material["alphaCutoff"] = 0.2;
  EXPECT_EQ(slots_of_sets(model), "baseColorTexture normalTexture; diffuseTexture");
  EXPECT_EQ(load_all("m.gltf").at(1).maps.at(0).alpha_cutoff, 0.4F);

  material.erase("alphaMode");
  material["pbrMetallicRoughness"]["metallicRoughnessTexture"]["index"] = 1;
  material["extensions"]["KHR_materials_pbrSpecularGlossiness"]["specularGlossinessTexture"]["index"] = 0;
  EXPECT_EQ(
      slots_of_sets(model),
      "baseColorTexture normalTexture metallicRoughnessTexture; diffuseTexture specularGlossinessTexture");
  const Material second = load_all("m.gltf").at(1);
  EXPECT_EQ(summary_of(second), "b color srgb 10 20 30; b_2 specular+gloss srgb 10 20 30 40");
  EXPECT_FALSE(second.maps[1].channels[3].srgb);
}

TEST_F(ModelInput, ASlotMeansWhatItsOwnExtensionSays) {
  const json model = model_of(R"({"normalTexture": {"index": 1}, "extensions": {
      "MSFT_packing_occlusionRoughnessMetallic": {"normalTexture": {"index": 0}}}})");
  EXPECT_EQ(written_sets(model).at(0).at("maps"),
            json({{"MSFT_packing_occlusionRoughnessMetallic.normalTexture", "b"}}));
  EXPECT_EQ(describe_roles(load("m.gltf").maps.at(1).channels), "data");
  EXPECT_EQ(warnings_with("no known role"), 1);

  options.strict = true;
  EXPECT_EQ(
      summary_of(
          load_model(R"({"extensions": {"KHR_materials_sheen": {"sheenRoughnessTexture": {"index": 0}}}})")
              .at(0)),
      "b unused+data 10 20 30 40");
}

TEST_F(ModelInput, WhatCannotBeFollowedIsNamedInAWarning) {
  const std::pair<const char*, const char*> additions[] = {
      {R"({"extensionsRequired": ["KHR_draco_mesh_compression", "ACME_paint"]})", "ACME_paint"},
      {R"({"textures": [{"source": 0, "extensions": {"MPEG_texture_video": {}}}]})", "MPEG_texture_video"},
      {R"({"materials": [{"occlusionTexture": {"index": 0, "extensions": {"ACME_triplanar": {}}}}]})",
       "ACME_triplanar"},
      {R"({"materials": [{"occlusionTexture": {"index": 0}, "extensions": {"MOZ_lightmap": {"index": 1}}}]})",
       "MOZ_lightmap"},
      {R"({"materials": [{"occlusionTexture": {"index": 0}, "layers": [{"coatTexture": {"index": 1}}]}]})",
       "layers[0].coatTexture"},
      {R"({"extensions": {"KHR_interactivity": ["/materials/{m}/normalTexture/extensions/KHR_texture_transform/scale"]}})",
       "KHR_interactivity"},
      {R"({"textures": [{"source": 0, "sampler": 0}], "samplers": [{"wrapS": 1}]})", "samplers[0].wrapS"},
      {R"({"textures": [{"source": 0, "sampler": 0}], "samplers": [{"magFilter": "x"}]})",
       "samplers[0].magFilter"},
      {R"({"animations": [{"channels": 0}]})", "animations[0].channels"}};
  for (const auto& [addition, name] : additions) {
    json model = model_of(kColored);
    model.update(json::parse(addition));
    EXPECT_EQ(load(save_model(model)).maps.size(), 1U);
    EXPECT_EQ(warnings.size(), 1U) << addition;
    EXPECT_EQ(warnings_with(name), 1) << addition;
  }
}

TEST_F(ModelInput, AnyValueOfTheWrongTypeIsPassedOverOrRefusedByItsFile) {
  json model = model_of(
      R"({"name": "m", "alphaMode": "MASK", "alphaCutoff": 0.5, "extensions": {"WEFT_compressed_textures": {}},
      "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 1], "baseColorTexture": {"index": 0, "texCoord": 0}}})");
  model.update(
      json::parse(R"({"extensionsUsed": ["a"], "extensionsRequired": ["a"], "buffers": [{"uri": "m.bin"}],
      "extensions": {"WEFT_compressed_textures": {"files": [0]}}, "samplers": [{"wrapS": 10497, "magFilter": 9728}],
      "textures": [{"source": 0, "sampler": 0}], "animations": [{"channels": [{"target": {}}]}]})"));
  std::set<std::string> places;
  const json leaves = model.flatten();
  for (const auto& leaf : leaves.items()) {
    for (json::json_pointer place(leaf.key()); !place.empty(); place.pop_back())
      places.insert(place.to_string());
  }
  for (const std::string& place : places) {
    for (const json& value : json::parse(R"([null, 0, "", [0], {}])")) {
      json changed = model;
      changed[json::json_pointer(place)] = value;
      try {
        static_cast<void>(written_sets(changed));
      } catch (const std::runtime_error& error) {
        EXPECT_NE(std::string(error.what()).find("m.gltf: "), std::string::npos)
            << place << ": " << error.what();
      }
    }
  }
  model["extensionsUsed"] = 0;
  EXPECT_TRUE(fails_with([&] { return written_sets(model); }, {"m.gltf: extensionsUsed", "an array"}));
}

TEST_F(ModelInput, ALaterMinorVersionLoadsUnlessItIsNeeded) {
  json model = model_of(kColored);
  model["asset"] = {{"version", "2.10"}, {"minVersion", "2.0"}};
  EXPECT_EQ(load(save_model(model)).maps.size(), 1U);
  model["asset"]["minVersion"] = "2.1";
  EXPECT_TRUE(refuses(save_model(model), {"m.gltf: asset.minVersion", "2.1"}));
}

TEST_F(ModelInput, AFolderWithOneModelIsThatModel) {
  folder.write("m.gltf", gltf_text(R"({"uri": "a.png"})", kColored));
  EXPECT_TRUE(resolve().is_model());
  EXPECT_EQ(warnings.size(), 1U);
  EXPECT_EQ(warnings_with("b.png"), 1);
}

TEST_F(ModelInput, ABadModelIsRefusedWithTheCause) {
  const std::string glb = glb_file(with_view(""), "mesh" + png);
  const std::pair<std::string, std::string> models[] = {
      {glb.substr(0, glb.size() / 2), "truncated"},
      {glb_file(with_view(""), "mesh"), "bufferViews[0]"},
      {gltf_text(R"({"uri": "a.png"})", R"({"normalTexture": {"index": 3}})"),
       "materials[0].normalTexture.index"},
      {gltf_text(R"({"uri": "data:image/png;base64,*"})", kColored), "base64"},
      {gltf_text(R"({"uri": "https://example.invalid/a.png"})", kColored), "does not download"},
      {gltf_text("", "{}"), "nothing to compress"},
      {R"({"asset": {"version": "20.0"}})", "version 2"},
      {R"({"asset": {"version": "1.0"}})", "version 2"}};
  for (const auto& [model, cause] : models)
    EXPECT_TRUE(refuses(folder.write("m.glb", model), {"m.glb", cause}));
}

TEST_F(ModelInput, TheWrittenModelPointsAtTheFilesAndKeepsAllElse) {
  const std::string text = gltf_text(
      R"({"uri": "a.png"}, {"uri": "b.png"})",
      R"({"name": "wall", "emissiveTexture": {"index": 0}, "extensions": {"KHR_materials_clearcoat": {"clearcoatTexture": {"index": 1}}}}, {})",
      R"(, "buffers": [{"uri": "m%20.bin"}], "extras": {"uri": "mine", "n": 0.1}, "extensionsUsed": ["KHR_materials_clearcoat"])");
  folder.write("m.gltf", text);
  write_model("m.gltf", "out/m.gltf");

  json expected = json::parse(text);
  expected["images"] = json::parse(R"([{"uri": "../a.png"}, {"uri": "../b.png"}])");
  expected["buffers"][0]["uri"] = "../m%20.bin";
  expected["extensionsUsed"].push_back("WEFT_compressed_textures");
  expected["extensions"]["WEFT_compressed_textures"] =
      json::parse(R"({"files": [{"uri": "../weft%20files/wall.weft"}]})");
  expected["materials"][0]["extensions"]["WEFT_compressed_textures"] = json::parse(
      R"({"sets": [{"file": 0, "textures": ["emissiveTexture", "clearcoatTexture"], "maps": {"clearcoatTexture": "b"}}]})");
  EXPECT_EQ(json::parse(folder.read("out/m.gltf")), expected);

  write_model("out/m.gltf", "out/again.gltf");
  EXPECT_EQ(folder.read("out/again.gltf"), folder.read("out/m.gltf"));
  EXPECT_TRUE(fails_with([&] { write_model("m.gltf", "m.gltf"); }, {"is an input"}));
  EXPECT_TRUE(fails_with([&] { write_model("m.gltf", "m.obj"); }, {".gltf or .glb"}));
  EXPECT_TRUE(fails_with([&] { write_model("a.png", "n.gltf"); }, {"one glTF model"}));
}

TEST_F(ModelInput, AGlbsImagesSurviveEitherOutputAndAManifest) {
  folder.write("m.glb", glb_file(with_view(""), "mesh" + png));
  write_model("m.glb", "out/m.glb");
  write_model("m.glb", "out/m.gltf");
  EXPECT_EQ(inspect({{folder / "m.glb"}, {}, {}, folder / "out/m.json"}, warnings).written.size(), 1U);
  for (const char* name : {"out/m.glb", "out/m.gltf", "out/m.json"})
    EXPECT_EQ(load(name).maps.at(0).levels[0], image) << name;
}

TEST_F(ModelInput, NamesInAModelCannotLeadOutOfTheOutputFolder) {
  const std::string images = R"({"name": "../../map", "uri": "data:;base64,)" + base64(png) + "\"}";
  folder.write(
      "m.gltf",
      gltf_text(
          images,
          R"({"name": "..", "normalTexture": {"index": 0}}, {"name": "/x", "emissiveTexture": {"index": 0}})"));
  const Inspection inspection = inspect({{folder / "m.gltf"}, {}, folder / "a/b/out", {}}, warnings);
  ASSERT_EQ(inspection.written.size(), 6U);
  for (const std::filesystem::path& file : inspection.written) {
    EXPECT_EQ(file.lexically_normal().parent_path().parent_path(), folder / "a/b/out");
  }
}

}  // namespace
}  // namespace weft::test
