#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "codes/description.h"
#include "decoder/textures.h"
#include "pipeline/inspect/inspect.h"
#include "pipeline/map_files.h"
#include "tests/support/input_test.h"

namespace weft::test {
namespace {

namespace fs = std::filesystem;

using FolderInput = InputTest;

TEST_F(FolderInput, EveryColorValueSurvives) {
  Samples ramp(size_t{3} * 256);
  for (size_t i = 0; i < ramp.size(); ++i) ramp[i] = static_cast<int>(i / 3);
  save("w_color.png", image_of(256, 1, 3, ramp));
  ramp.resize(256);
  std::iota(ramp.begin(), ramp.end(), 0);
  EXPECT_EQ(samples_of(load().maps[0].levels[0]), ramp);
}

TEST_F(FolderInput, GreyTakesOneChannelAndKeepsItsAlpha) {
  fill("w_basecolor.png", {20, 200});
  fill("w_roughness.png", {77, 77, 77, 255});
  save("w_ao.png", image_of(4, 4, 3, {90, 91, 89, 30, 30, 31}));
  save("w_height.png", image_of(4, 4, 2, {0x1235, 65534}, SampleType::u16));
  save("w_opacity.png", image_of(4, 4, 4, {255, 255, 255, 100, 255, 255, 255, 150}));
  EXPECT_EQ(summary_of(load()),
            "w_ao occlusion 90; w_basecolor color+opacity srgb 20 200; w_height height 4661; "
            "w_opacity opacity 100; w_roughness roughness 77");
  EXPECT_EQ(warnings.size(), 0U);
}

TEST_F(FolderInput, ColorInAFloatFileIsLinear) {
  fill("w_diff.exr", {1, 2, 3});
  EXPECT_EQ(summary_of(load()), "w_diff color 1 2 3");
}

TEST_F(FolderInput, APackedMapThatLacksItsAlphaSaysSo) {
  fill("w_MetallicSmoothness.png", {9, 9, 9});
  const Notes notes = load_and_explain(resolve_input({folder.path()}, {}).materials.at(0), warnings).notes;
  EXPECT_EQ(std::ranges::count(notes.all, "has no alpha, so its gloss is 1 everywhere", &Note::text), 1);
}

TEST_F(FolderInput, APackedMapKeepsItsPlacesAndItsWhiteAlpha) {
  fill("a_MaskMap.png", {9, 9, 9, 255});
  save("b_metallicRoughness.png", image_of(4, 4, 3, {7, 20, 30, 8, 20, 30}));
  const std::vector<Material> materials = load_all();
  ASSERT_EQ(materials.size(), 2U);
  EXPECT_EQ(summary_of(materials[0]), "a_MaskMap metalness+occlusion+mask+gloss 9 9 9 255");
  EXPECT_EQ(summary_of(materials[1]), "b_metallicRoughness unused+roughness+metalness 255 20 30");
}

TEST_F(FolderInput, OneOfAPairOfNormalsIsUsedAndEitherGivesTheSameVector) {
  fill("w_NormalGL.png", {128, 204, 230});
  fill("w_NormalDX.png", {128, 51, 230});
  EXPECT_EQ(summary_of(load()), "w_NormalGL normal opengl 128 204 230");
  options.conventions.normals = NormalConvention::opengl;
  EXPECT_EQ(summary_of(load("w_NormalDX.png")), "w_NormalGL normal opengl 128 204 230");
  options.conventions.normals = NormalConvention::directx;
  EXPECT_EQ(summary_of(load("w_NormalGL.png")), "w_NormalDX normal directx 128 51 230");
}

TEST_F(FolderInput, AnUnstatedNormalConventionFollowsTheOtherNamesAndIsReported) {
  const std::tuple<std::string, std::string, NormalConvention> exports[] = {
      {"a_Normal", "a_OcclusionRoughnessMetallic", NormalConvention::directx},
      {"b_Normal", "b_MetallicSmoothness", NormalConvention::opengl},
      {"c_normal", "c_occlusionRoughnessMetallic", NormalConvention::opengl},
      {"Moss002_2K_Normal", "Moss002_2K_Color", NormalConvention::directx},
      {"T_Rock_N", "T_Rock_D", NormalConvention::directx},
      {"e_nor_1k", "e_diff_1k", NormalConvention::opengl}};
  for (const auto& [normal, other, expected] : exports) {
    fill(fs::path(normal) / (normal + ".png"), {128, 128, 255});
    fill(fs::path(normal) / (other + ".png"), {1, 2, 3});
    const Material material = load(normal);
    EXPECT_EQ(std::max(material.maps[0].normal_convention, material.maps[1].normal_convention), expected)
        << normal;
    EXPECT_EQ(warnings_with("--source-normals"), 1) << normal;
  }
  options.source_normals = NormalConvention::directx;
  options.strict = true;
  EXPECT_EQ(load("e_nor_1k").maps[1].normal_convention, NormalConvention::directx);
}

TEST_F(FolderInput, NormalsWithoutZOrWithASignAreUnderstood) {
  save("a_nor_gl.png", image_of(2, 1, 3, {204, 128, 0, 255, 255, 0}));
  fill("b_nor_gl.png", {204, 128, 255});
  save("c_nor_gl.exr", image_of(1, 1, 3, {-153, 0, 204}, SampleType::f32));
  const std::vector<Material> materials = load_all();
  EXPECT_EQ(summary_of(materials[0]), "a_nor_gl normal opengl 204 128");
  EXPECT_EQ(summary_of(materials[1]), "b_nor_gl normal+unused opengl 204 128 255");
  EXPECT_NEAR(materials[2].maps[0].levels[0].at(0, 0, 0), 0.2, 1e-6);
}

TEST_F(FolderInput, NormalsNamedAsInObjectSpaceKeepTheirZAndTheirGreen) {
  options.conventions.normals = NormalConvention::directx;
  for (const std::string name : {"Card_WorldSpaceNormal", "card_object_space_normals",
                                 "Card_Normal_ModelSpace", "Card_WorldNormal", "Moss_Normal_OS"}) {
    fill(fmt::format("{0}/{0}.png", name), {160, 120, 4});
    EXPECT_EQ(summary_of(load(name)), name + " normal 160 120 4");
    EXPECT_EQ(inspect({{folder / name}, {}, {}, folder / "m.json"}, warnings).written.size(), 1U);
    EXPECT_EQ(summary_of(load("m.json")), name + " normal 160 120 4");
  }
  options.source_normals = NormalConvention::directx;
  EXPECT_EQ(summary_of(load("Card_WorldSpaceNormal")), "Card_WorldSpaceNormal normal 160 120 4");
  EXPECT_EQ(summary_of(load("Card_WorldNormal")), "Card_WorldNormal normal directx 160 120");
  EXPECT_EQ(warnings_with("point into the surface"), 1);

  options = {};
  fill("old/Old_World_Color.png", {1});
  fill("old/Old_World_Normal.png", {128, 128, 255});
  EXPECT_EQ(load("old").maps.at(1).normal_convention, NormalConvention::opengl);
}

TEST_F(FolderInput, AnObjectSpaceNormalMapJoinsAMaterialThatHasNoOther) {
  for (const std::string name : {"w_WorldSpaceNormal", "w_object_space_normals", "w_normal_ModelSpace"}) {
    fill(fmt::format("{0}/{0}.png", name), {160, 120, 4});
    fill(name + "/w_Color.png", {1});
    EXPECT_EQ(summary_of(load(name)), "w_Color color srgb 1; " + name + " normal 160 120 4");
    fill(name + "/w_AO.png", {2});
    EXPECT_EQ(summary_of(load(name)),
              "w_AO occlusion 2; w_Color color srgb 1; " + name + " normal 160 120 4");
    EXPECT_EQ(warnings.size(), 0U);
  }
  fill("w_WorldSpaceNormal/w_NormalGL.png", {128, 128, 255});
  EXPECT_EQ(load("w_WorldSpaceNormal").maps.at(3).channels[0].role, Role::data);
}

TEST_F(FolderInput, AFewInwardNormalsDoNotTakeAMapOutOfBc5) {
  // The first rows have the texel, and the rest are flat.
  const auto format_of = [&](const std::string& name, int rows, const Samples& texel) {
    Image image = image_of(16, 16, 3, {128, 128, 255});
    for (int i = 0; i < rows * 16 * 3; ++i)
      image.set(i / 3 % 16, i / 48, i % 3, static_cast<float>(texel[i % 3]) / 255);
    save(name, image);
    const Material material = load(name);
    return decoder::map_texture(encoder::describe(material), 0, WEFT_BLOCK_DEFAULT).format;
  };
  EXPECT_EQ(format_of("a_NormalGL.png", 1, {128, 128, 0}), WEFT_BLOCK_BC5);
  EXPECT_EQ(format_of("a_NormalGL.png", 2, {128, 128, 120}), WEFT_BLOCK_BC5);  // Its mips point straight in.
  EXPECT_EQ(format_of("a_NormalGL.png", 8, {0, 0, 0}), WEFT_BLOCK_BC5);
  EXPECT_EQ(warnings.size(), 0U);
  EXPECT_EQ(format_of("a_NormalGL.png", 8, {128, 128, 0}), WEFT_BLOCK_BC7);
  EXPECT_EQ(warnings_with("50% of its normals"), 1);
  EXPECT_EQ(format_of("a_WorldSpaceNormal.png", 1, {128, 128, 0}), WEFT_BLOCK_BC7);
  EXPECT_EQ(format_of("a_WorldSpaceNormal.png", 8, {252, 128, 100}), WEFT_BLOCK_BC7);
}

TEST_F(FolderInput, ValuesThatAreNotFiniteAreReplacedWithOneWarning) {
  Image image(4, 1, 1, SampleType::f32);
  image.write_row(0, std::vector<float>{0.5F, 76032, std::numeric_limits<float>::infinity(), std::nanf("")});
  save("w_emissive.exr", image);
  std::vector<float> row(4);
  load().maps[0].levels[0].read_row(0, row);
  EXPECT_EQ(row, (std::vector<float>{0.5F, 76032, 76032, 0}));
  EXPECT_EQ(warnings.size(), 1U);
  EXPECT_EQ(warnings_with("w_emissive.exr: 2 values"), 1);
}

TEST_F(FolderInput, SmallerMapsAreResampledAndReported) {
  save("w_color.png", noise_image(64, 64, 3));
  save("w_metalness.png", image_of(1, 1, 1, {255}));
  save("w_roughness.png", image_of(32, 32, 1, {77}));
  const Material material = load();
  EXPECT_EQ(material.maps[1].levels[0], image_of(64, 64, 1, {255}));
  EXPECT_EQ(material.maps[2].levels[0], image_of(64, 64, 1, {77}));
  EXPECT_EQ(warnings_with("resampled"), 2);
}

TEST_F(FolderInput, APackedMapsChannelsAreStoredOnce) {
  for (const char* name :
       {"a_arm", "a_ao", "a_rough", "b_arm", "b_ao", "b_rough", "b_metal", "c_ORDp", "c_AO"}) {
    fill(name + std::string(".png"), {5});
  }
  save("c_Displacement.png", image_of(4, 4, 1, {6}));
  save("c_Displacement.exr", image_of(4, 4, 1, {7}));
  const std::vector<Material> materials = load_all();
  EXPECT_EQ(summary_of(materials[0]), "a_arm occlusion+roughness+metalness 5 5 5");
  EXPECT_EQ(summary_of(materials[1]), "b_ao occlusion 5; b_metal metalness 5; b_rough roughness 5");
  EXPECT_EQ(summary_of(materials[2]), "c_Displacement height 7; c_ORDp occlusion+roughness+unused 5 5 5");
}

TEST_F(FolderInput, TwoFilesNamedAsOneMapAreAGuessIfTheyDiffer) {
  options.strict = true;
  for (const std::string twin :
       {"wall_color.png", "Wall-Color.png", "Wall_Color.PNG", "Wall_Color_Map.png"}) {
    const std::string input = "of " + twin + "/";
    fill(input + "Wall_Color.png", {1, 2, 3});
    fill(input + twin, {1, 2, 3});
    EXPECT_EQ(load(input).maps.size(), 1U);
    fill(input + twin, {3, 2, 1});
    EXPECT_TRUE(refuses(input, {"Wall_Color.png", twin, "the files differ"}));
  }
}

TEST_F(FolderInput, AnEverydayWordIsARoleOnlyIfTheTexelsAgree) {
  fill("a/rusty_metal.png", {150, 80, 40});
  fill("b/rusty_metal.png", {90, 90, 90});
  EXPECT_EQ(summary_of(load("a")), "rusty_metal color srgb 150 80 40");
  EXPECT_EQ(summary_of(load("b")), "rusty_metal metalness 90");
  fill("c/shop.png", {1, 2, 3});
  fill("c/shop_local.png", {128, 128, 255});
  EXPECT_EQ(summary_of(load("c")), "shop_local normal directx 128 128 255; shop color srgb 1 2 3");
  fill("c/shop_local.png", {150, 80, 40});
  EXPECT_EQ(load_all("c").size(), 2U);
}

TEST_F(FolderInput, PackedEmissionIsLinearAndDoesNotReplaceAnEmissiveColor) {
  fill("w_mer.png", {10, 20, 30, 40});
  fill("w_emissive.png", {1, 2, 3});
  const Material material = load();
  EXPECT_EQ(summary_of(material),
            "w_emissive emissive srgb 1 2 3; w_mer metalness+emissive+roughness 10 20 30");
  EXPECT_FALSE(material.maps.at(1).channels.at(1).srgb);
}

TEST_F(FolderInput, ALoneMIsAMaskBesideOtherMetalness) {
  fill("T_Rock_M.png", {5});
  EXPECT_EQ(summary_of(load()), "T_Rock_M metalness 5");
  fill("T_Rock_ORM.png", {1, 2, 3});
  EXPECT_EQ(summary_of(load()), "T_Rock_M mask 5; T_Rock_ORM occlusion+roughness+metalness 1 2 3");
}

TEST_F(FolderInput, OneChannelTooManyGivesTheCountTheLimitAndTheMaps) {
  for (int i = 0; i < 8; ++i) fill("w_color_" + std::to_string(i) + ".png", {1, 2, 3, 4});
  fill("w_roughness.png", {1});
  EXPECT_TRUE(refuses("", {"33 channels", "32", "w_color_7 (4)", "w_roughness (1)"}));
  fs::remove(folder / "w_color_7.png");
  fill("w_color_7.png", {1, 2, 3});
  EXPECT_EQ(load().maps.size(), 9U);
}

TEST_F(FolderInput, UdimTilesMayDifferInSizeAndDoNotWrap) {
  save("Door_BaseColor.1001.png", noise_image(16, 16, 3));
  save("Door_BaseColor.1012.png", noise_image(8, 8, 3));
  for (const char* input : {"", "Door_BaseColor.<UDIM>.png"}) {
    const std::vector<Material> tiles = load_all(input);
    ASSERT_EQ(tiles.size(), 2U);
    EXPECT_EQ(tiles[1].name, "Door.1012");
    EXPECT_EQ(tiles[1].width, 8);
    EXPECT_EQ(tiles[0].wrap, (std::array{Wrap::clamp, Wrap::clamp}));
  }
}

TEST_F(FolderInput, MipFilesAreHandMadeMips) {
  fill("w_color.png", {9, 9, 9});
  save("w_color.mip1.png", image_of(2, 2, 3, {255, 0, 0}));
  const Map map = load().maps.at(0);
  EXPECT_TRUE(map.handmade_mips);
  EXPECT_EQ(texel_at(map.levels[0]), (Samples{9, 9, 9}));
  EXPECT_EQ(texel_at(map.levels[2]), (Samples{255, 0, 0}));
  fill("w_color.mip2.png", {0});
  EXPECT_TRUE(refuses("", {"w_color.mip2.png", "4x4", "1x1"}));
}

TEST_F(FolderInput, AnArchivesLayoutIsLookedThrough) {
  fill("preview.png", {1});
  fill("textures/w_color.png", {1, 2, 3});
  fill("textures/Thumbs/w_normal.png", {1});
  folder.write("textures/._w_color.png", "resource fork");
  folder.write("w.blend", "scene");
  EXPECT_EQ(summary_of(load()), "w_color color srgb 1 2 3");
  fs::create_directory(folder / "empty");
  EXPECT_TRUE(refuses("empty", {"empty", "no images"}));
}

TEST_F(FolderInput, StrictTurnsEachGuessIntoAnError) {
  fill("a/w_wetness.png", {1});
  fill("b/T_Rock_M.png", {1});
  save("c/w_roughness.png", noise_image(4, 4, 3));
  save("d/w_opacity.png", image_of(4, 4, 1, {0, 255}));
  for (const auto& [input, word] :
       {std::pair{"a", "kept as data"}, {"b", "mask"}, {"c", "not grey"}, {"d", "cut-out"}}) {
    options.strict = false;
    EXPECT_EQ(load(input).maps.size(), 1U);
    EXPECT_EQ(warnings_with(word), 1) << input;
    options.strict = true;
    EXPECT_TRUE(refuses(input, {"--strict", word}));
  }
  options.alpha_cutoff = 0;
  EXPECT_FALSE(load("d").maps[0].alpha_cutoff);
}

TEST_F(FolderInput, OptionsPickMapsByNameOrRole) {
  fill("w_arm.png", {10, 20, 30});
  fill("w_height.png", {1});
  options.loss_weights = {{"Roughness", 3}};
  options.plain = {"W_HEIGHT"};
  options.min_psnrs = {{"w_arm.png", 45}};
  options.conventions.microsurface = Role::gloss;
  options.wrap = {Wrap::repeat, Wrap::clamp};
  const Material material = load();
  EXPECT_EQ(summary_of(material), "w_OGM occlusion+gloss+metalness 10 235 30; w_height height 1");
  EXPECT_EQ(material.maps[0].channels[0].loss_weight, 1);
  EXPECT_EQ(material.maps[0].channels[1].loss_weight, 3);
  EXPECT_EQ(material.maps[0].min_psnr, 45);
  EXPECT_TRUE(material.maps[1].plain);
  EXPECT_EQ(material.wrap, options.wrap);
  options.plain = {"normal"};
  EXPECT_TRUE(refuses("", {"--plain", "normal", "w_height"}));
}

TEST_F(FolderInput, ARoleSelectsOnlyMapsThatHaveItOnceLoaded) {
  fill("a_color.png", {1, 2, 3});
  fill("b_color.png", {1, 2, 3, 255});
  InputOptions each[4];
  each[0].loss_weights = {{"opacity", 2}};
  each[1].min_psnrs = {{"opacity", 40}};
  each[2].plain = {"opacity"};
  each[3].kept = {{"opacity", "BC3"}};
  for (const InputOptions& one : each) {
    options = one;
    EXPECT_TRUE(fails_with([&] { return resolve(); }, {"no map has the name or role \"opacity\""}));
  }

  fill("b_opacity.png", {100});
  fill("c_color.png", {1, 2, 3, 100});
  options = each[3];
  options.min_psnrs = each[1].min_psnrs;
  options.plain = each[2].plain;
  std::string picked;
  for (const Material& material : load_all()) {
    for (const Map& map : material.maps) {
      if (map.plain) picked += map.name + " ";
      EXPECT_EQ(map.min_psnr.has_value(), map.plain) << map.name;
      EXPECT_EQ(map.keep_blocks, map.plain) << map.name;
      EXPECT_EQ(map.block_format, map.plain ? "BC3" : "") << map.name;
    }
  }
  EXPECT_EQ(picked, "b_opacity c_color ");
}

TEST_F(FolderInput, ARoleThatOnlyTheTexelsGiveCanBeSelected) {
  fill("w_height.png", {9, 100});
  fill("w_roughness.png", {9});
  options.loss_weights = {{"w_height", 2}, {"mask", 3}};
  const Map map = load().maps.at(0);
  EXPECT_EQ(map.channels.at(0).loss_weight, 2);
  EXPECT_EQ(map.channels.at(1).loss_weight, 3);
  options.plain = {"data"};
  EXPECT_TRUE(refuses("", {"--plain", "data"}));
}

TEST_F(FolderInput, APlainMapGrowsByRepeatingTexels) {
  save("w_color.png", image_of(2, 1, 3, {255, 0, 0, 0, 0, 255}));
  save("w_height.png", image_of(4, 1, 1, {7}));
  options.plain = {"color"};
  EXPECT_EQ(samples_of(load().maps.at(0).levels[0]), (Samples{255, 0, 0, 255, 0, 0, 0, 0, 255, 0, 0, 255}));
}

TEST_F(FolderInput, ABadFileStopsOnlyItsOwnMaterial) {
  fill("a_color.png", {1});
  folder.write("b_color.png", "");
  const Input input = resolve();
  EXPECT_EQ(load_material(input.materials.at(0), warnings).name, "a");
  EXPECT_TRUE(
      fails_with([&] { return load_material(input.materials.at(1), warnings); }, {"b_color.png", "empty"}));
  EXPECT_TRUE(fails_with(
      [&] {
        return inspect({{folder.path()}, {}, folder / "out", {}}, warnings);
      },
      {"b_color.png"}));
  EXPECT_FALSE(fs::exists(folder / "out"));
}

TEST_F(FolderInput, TheThreadCountChangesNothing) {
  save("w_color.png", noise_image(67, 150, 4));
  save("w_nor_gl.png", noise_image(30, 40, 3));
  options.alpha_cutoff = 0.3F;
  std::vector<Material> results;
  for (const int threads : {1, 7}) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    tbb::task_arena(threads).execute([&] { results.push_back(load()); });
  }
  for (size_t i = 0; i < 2; ++i) EXPECT_EQ(results[0].maps[i].levels, results[1].maps[i].levels);
}

TEST_F(FolderInput, ADumpHasEveryMipUnderAwkwardNames) {
  fill("my textures/漢字 é/a b#1%.png", {51, 102, 255});
  const fs::path out = folder / "my textures/漢字 é/out";
  const Inspection inspection = inspect({{folder / "my textures/漢字 é"}, {}, out, {}}, warnings);
  EXPECT_EQ(inspection.written.size(), 3U);
  EXPECT_EQ(read_image(ImageSource(out / "a b#1%.mip2.exr")),
            image_of(1, 1, 3, {51, 102, 255}, SampleType::f32));
  EXPECT_NE(inspection_text(inspection).find("a b#1%  color"), std::string::npos);
}

TEST_F(FolderInput, ADumpNeverReplacesItsInputOrLeavesItsFolder) {
  fill("w_height.exr", {1});
  EXPECT_TRUE(fails_with(
      [&] {
        return inspect({{folder.path()}, {}, folder.path(), {}}, warnings);
      },
      {"is an input"}));
  EXPECT_EQ(map_file_name("../../x", 2, "png"), ".._.._x.mip2.png");
}

TEST_F(FolderInput, AReportSurvivesANameThatIsNotUtf8) {
  fill("caf\xe9_color.png", {1});
  const Inspection inspection = inspect({{folder.path()}, {}, {}, {}}, warnings);
  EXPECT_NE(inspection_json(inspection, warnings).find("\"caf\xef\xbf\xbd_color\""), std::string::npos);
}

}  // namespace
}  // namespace weft::test
