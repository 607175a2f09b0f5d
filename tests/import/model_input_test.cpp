#include <nlohmann/json.hpp>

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

  std::vector<Material> load_model(const std::string& materials) {
    return load_all(folder.write(
        "m.gltf", gltf_text(R"({"uri": "b.png"}, {"uri": "a.png"}, {"uri": "b.png"})", materials)));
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
    for (const MaterialSource& source : input.materials)
      files.push_back(folder / "weft files" / (source.name + ".weft"));
    Outputs outputs(input.files);
    stage_model(input, files, folder / to, outputs);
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

TEST_F(ModelInput, MaterialsWithTheSameTexturesShareASetAndItsCutoff) {
  const std::vector<Material> sets =
      load_model(std::string(kColored) + R"(, {"name": "plain"}, {"alphaMode": "MASK", "alphaCutoff": 0.2,
      "pbrMetallicRoughness": {"baseColorTexture": {"index": 2}, "baseColorFactor": [1, 1, 1, 0.5]}})");
  ASSERT_EQ(sets.size(), 1U);
  EXPECT_EQ(summary_of(sets[0]), "b color+opacity srgb 10 20 30 40");
  EXPECT_EQ(sets[0].maps[0].alpha_cutoff, 0.4F);
}

TEST_F(ModelInput, AStatedWrapModeIsKept) {
  json model = json::parse(
      gltf_text(R"({"uri": "a.png"})", kColored, R"(, "samplers": [{"wrapS": 10497, "wrapT": 33648}])"));
  model["textures"][0]["sampler"] = 0;
  EXPECT_EQ(load(folder.write("m.gltf", model.dump())).wrap, (std::array{Wrap::repeat, Wrap::clamp}));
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
