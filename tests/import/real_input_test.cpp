// Inputs that other programs wrote: oiiotool's files, and the corpus of real materials.
#include <cstdlib>

#include "formats/json/json.h"
#include "material/channels.h"
#include "tests/support/image_files.h"
#include "tests/support/input_test.h"

namespace weft::test {
namespace {

namespace fs = std::filesystem;

fs::path corpus() { return fs::path(WEFT_SOURCE_DIR) / "../shared/corpus"; }

std::string quoted(const fs::path& path) { return " '" + path.string() + "' "; }

Image read(const fs::path& file) { return read_image(ImageSource(file)); }

Image as_rgba(const Image& image) {
  Image result = convert_samples(swizzle(image, "RGBA"), SampleType::f32);
  replace_non_finite(result);
  return result;
}

float largest_difference(const Image& a, const Image& b) {
  if (a.width() != b.width() || a.height() != b.height() || a.channels() != b.channels()) return 1e30F;
  float largest = 0;
  std::vector<float> first(a.row_samples());
  std::vector<float> second(a.row_samples());
  for (int y = 0; y < a.height(); ++y) {
    a.read_row(y, first);
    b.read_row(y, second);
    for (size_t i = 0; i < first.size(); ++i) largest = std::max(largest, std::abs(first[i] - second[i]));
  }
  return largest;
}

class SlowOpenImageIo : public InputTest {
 protected:
  void SetUp() override {
    if (!oiiotool("--version")) GTEST_SKIP() << "oiiotool is missing";
  }

  bool oiiotool(const std::string& arguments) const {
    const std::string command =
        "cd" + quoted(folder.path()) + "&& oiiotool --no-autopremult " + arguments + " >log 2>&1";
    return std::system(command.c_str()) == 0;
  }
};

TEST_F(SlowOpenImageIo, EveryExrCompressionAndTiffDepthLoadsAndIsRefusedWhenCut) {
  ASSERT_TRUE(oiiotool(
      "--pattern fill:left=0.2,0.4,0.6:right=0.6,0.4,0.2 37x70 3 -d half --compression zip -o zip.exr "
      "--compression piz -o piz.exr --compression dwaa -o dwaa.exr --compression pxr24 -o pxr24.exr "
      "--compression zip --tile 16 16 -o tiled.exr -o half.tif -d uint16 -o 16.tif -d uint8 -o 8.tif"));
  const Image zip = read(folder / "zip.exr");
  EXPECT_NEAR(zip.at(36, 0, 0), 0.6, 1e-3);
  EXPECT_EQ(read(folder / "piz.exr"), zip);
  EXPECT_EQ(read(folder / "tiled.exr"), zip);
  EXPECT_EQ(read(folder / "16.tif").type(), SampleType::u16);
  for (const std::string name :
       {"piz.exr", "dwaa.exr", "pxr24.exr", "tiled.exr", "half.tif", "16.tif", "8.tif"}) {
    EXPECT_LT(largest_difference(read(folder / name), zip), 0.01) << name;
    const std::string file = folder.read(name);
    EXPECT_TRUE(refuses(folder.write("cut_" + name, file.substr(0, file.size() / 2)), {"cut_" + name}));
  }
}

class SlowCorpus : public SlowOpenImageIo {
 protected:
  void SetUp() override {
    if (!fs::exists(corpus())) GTEST_SKIP() << "no corpus at " << corpus();
    SlowOpenImageIo::SetUp();
  }
};

TEST_F(SlowCorpus, EveryFormatSampleHasTheValuesThatOiiotoolReads) {
  std::vector<fs::path> files;
  std::string arguments = "-d float --compression zip --scanline";
  for (const char* part : {"formats", "hdr"}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(corpus() / part)) {
      const fs::path& file = entry.path();
      if (!has_image_extension(file)) continue;
      files.push_back(file);
      arguments += quoted(file) + "--selectmip 0 -o" + quoted(file.filename() += ".exr") + "--pop";
    }
  }
  ASSERT_GT(files.size(), 100U);
  ASSERT_TRUE(oiiotool(arguments)) << folder.read("log");
  for (const fs::path& file : files) {
    const Image expected = as_rgba(read(folder / (file.filename() += ".exr")));
    Image loaded = as_rgba(load(file).maps.at(0).levels[0]);
    if (file.filename() == "flower-palette-08.tif") {
      // OpenImageIO cuts a palette's 16 bits down to 8.
      change_each_texel(loaded, [](float* texel) {
        for (int c = 0; c < 3; ++c) texel[c] = std::floor(std::round(texel[c] * 65535) / 257) / 255;
      });
    }
    EXPECT_LE(largest_difference(loaded, expected), 2e-7) << file;
  }
}

TEST_F(SlowCorpus, EveryScoredChannelIsLoadedUntouched) {
  Notes notes;
  const JsonValue benchmark =
      JsonValue::parse(read_whole_file(corpus() / "benchmark.json", 1 << 20), "benchmark", notes);
  for (const std::string& name : benchmark.keys()) {
    const Material material = load(corpus() / "materials" / name);
    ASSERT_EQ(material.maps.size(), benchmark.at(name).size()) << name;
    for (const JsonValue& entry : benchmark.at(name).items()) {
      const fs::path file = corpus() / "materials" / name / entry.at("file").text();
      const auto map = std::find_if(material.maps.begin(), material.maps.end(),
                                    [&](const Map& m) { return m.name == file.stem(); });
      ASSERT_NE(map, material.maps.end()) << file;
      const std::string& letters = entry.at("channels").text();
      EXPECT_EQ(map->channels.size(), letters.size() == 1 ? 1U : 3U) << file;
      EXPECT_TRUE(swizzle(map->levels[0], letters) == swizzle(read(file), letters)) << file;
      EXPECT_EQ(map->channels[0].role, parse_role(entry.at("role").text()).value_or(Role::occlusion)) << file;
      EXPECT_EQ(map->channels[0].srgb, entry.flag("srgb")) << file;
    }
  }
}

TEST_F(SlowCorpus, DownloadsAndModelsGetTheRightRoles) {
  const std::tuple<const char*, size_t, const char*> inputs[] = {
      {"awkward/Metal048A", 1, "color height metalness normal roughness "},
      {"awkward/PavingStones092", 1, "occlusion color height normal roughness "},
      {"awkward/rusty_metal_02", 1, "occlusion color height normal roughness specular "},
      {"awkward/wood_floor", 1, "occlusion+roughness+metalness color height normal "},
      {"models/FlightHelmet", 5, "color+opacity normal occlusion+roughness+metalness "},
      {"models/fern_02/fern_02.glb", 1, "color normal unused+roughness+metalness "}};
  for (const auto& [input, count, expected] : inputs) {
    const std::vector<Material> materials = load_all(corpus() / input);
    EXPECT_EQ(materials.size(), count) << input;
    std::string roles;
    for (const Map& map : materials.back().maps) roles += describe_roles(map.channels) + " ";
    EXPECT_EQ(roles, expected) << input;
  }
}

}  // namespace
}  // namespace weft::test
