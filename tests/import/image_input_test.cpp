// What an image's file leaves to the map's role, or to a manifest.
#include "import/manifest/manifest.h"
#include "tests/support/image_files.h"
#include "tests/support/input_test.h"

namespace weft::test {
namespace {

using ImageInput = InputTest;

TEST_F(ImageInput, ANormalMapWithAFilledRedHasItsXInAlpha) {
  for (const Samples& texel : {Samples{255, 130, 0, 204}, {255, 130, 255, 204}, {0, 130, 0, 204}}) {
    fill("wall_NormalGL.png", texel);
    EXPECT_EQ(summary_of(load()), "wall_NormalGL normal opengl 204 130");
    EXPECT_EQ(warnings, std::vector<std::string>());
  }
  fill("wall_NormalGL.png", {128, 130, 255, 204});
  EXPECT_EQ(texel_at(load().maps[0].levels[0]), (Samples{128, 130, 255, 204}));
}

TEST_F(ImageInput, AZeroFourthByteIsPaddingUnlessTheNameMakesItData) {
  const std::string file = tga_file(2, 1, 1, 32, 0, {3, 2, 1, 0});
  EXPECT_EQ(texel_at(load(folder.write("a_Color.tga", file)).maps[0].levels[0]), (Samples{1, 2, 3}));
  EXPECT_EQ(texel_at(load(folder.write("a_MaskMap.tga", file)).maps[0].levels[0]), (Samples{1, 2, 3, 0}));
}

TEST_F(ImageInput, AManifestNamesALayerAndKeepsIt) {
  fill("wall.exr", {1, 2, 3});
  folder.write("m.json",
               R"({"textures": [{"fileName": "wall.exr", "layer": "G", "semantics": {"Roughness": "R"}}]})");
  EXPECT_EQ(summary_of(load("m.json")), "wall roughness 2");
  EXPECT_NE(write_manifest(resolve("m.json").materials, {}).find(R"("layer": "G")"), std::string::npos);
}

}  // namespace
}  // namespace weft::test
