// What format 2 promises of a trained file.
#include <tbb/task_arena.h>

#include <cmath>

#include "formats/container/reader.h"
#include "tests/support/encoding.h"

namespace weft::encoder {
namespace {

using namespace test;

// Stones, which keep their detail only where `busy` holds.
template <class Busy>
Material partly_busy(int side, const Busy& busy) {
  std::vector<Map> maps = generate_material(Generated::stones, side, side).maps;
  for (Map& map : maps) {
    map.levels.resize(1);
    Image& image = map.levels[0];
    for (int i = 0; i < side * side; ++i) {
      for (int c = 0; c < image.channels() && !busy(i % side, i / side); ++c)
        image.set(i % side, i / side, c, 0.5F);
    }
  }
  return with_mips(maps);
}

EncodeOptions at(double bpp, int epochs, const std::string& shape = "") {
  EncodeOptions options = quick(epochs, shape);
  options.bpp = bpp;
  return options;
}

TEST(Tiled, TheFormatFollowsTheOptionOrTheShape) {
  const Material material = generate_material(Generated::stones, 64, 64);
  const auto version = [&](std::optional<int> asked, const char* shape) {
    EncodeOptions options = quick(1, shape);
    options.format_version = asked;
    return encode(material, options).file[8];
  };
  EXPECT_EQ(version({}, ""), 2);
  EXPECT_EQ(version(1, ""), 1);
  EXPECT_EQ(version({}, "cell-xs-f1c1"), 1);
  EXPECT_EQ(version(2, "tiled-xs"), 2);
  EXPECT_TRUE(fails_with([&] { return version(1, "tiled-xs"); }, {"tiled-xs", "format version 2"}));
  EXPECT_TRUE(fails_with([&] { return version(3, ""); }, {"no format version 3"}));
}

TEST(Tiled, ABudgetThatOnlyFormatOneMeetsGetsIt) {
  const Material material = generate_material(Generated::stones, 64, 64);
  EncodeOptions options = quick(1);
  options.extras = {[](const container::Model& plan) {
    return std::vector<ExtraSection>{{{}, 0, plan.shape.tiled ? size_t{4000} : 0, {}}};
  }};
  const Encoded encoded = encode(material, options);
  EXPECT_EQ(encoded.file[8], 1);
  EXPECT_TRUE(any_has(encoded.warnings, "written in format 1"));
  options.format_version = 2;
  EXPECT_TRUE(any_has(encode(material, options).warnings, "writing the smallest"));
}

TEST(Tiled, PlanesGoWhereTheDetailIs) {
  const Material material =
      partly_busy(128, [](int x, int y) { return x >= 68 && x < 124 && y >= 4 && y < 60; });
  const Encoded encoded = encode(material, at(9, 12));
  const DecodedFile file(encoded.file);
  const container::ClassTable table = class_table(file.model(), file.model().tiers[0]);
  EXPECT_GE(table.planes_of(1 * 8 + 5), table.planes_of(6 * 8 + 1) + 4);
  EXPECT_LE(bpp_of(material, encoded), 9);
}

TEST(Tiled, TheBytesAreTheSameAtAnyNumberOfThreads) {
  const Material material = generate_material(Generated::atlas, 150, 90);
  const auto bytes = [&](int threads) {
    return tbb::task_arena(threads).execute([&] { return encode(material, at(12, 8)).file; });
  };
  EXPECT_TRUE(bytes(1) == bytes(3));
}

TEST(Tiled, AwkwardSizesTrainAndKeepEveryMip) {
  for (const auto& [width, height] : {std::pair{1, 1}, {1, 7}, {16, 4}, {17, 33}, {70, 21}}) {
    const Material material = generate_material(Generated::stones, width, height);
    for (const char* shape : {"tiled-xs", "tiled-m"}) {
      EncodeOptions options = quick(40, shape);
      options.bpp = 8.0 * 16'000 / (width * height);
      const Encoded encoded = encode(material, options);
      for (int mip = 0; mip < mip_count(width, height); ++mip)
        EXPECT_GT(measure_mip(material, encoded.file, mip).psnr, 22)
            << shape << " " << width << " mip " << mip;
    }
  }
}

TEST(SlowTiled, APropGainsOverFormatOneAndAnEvenMaterialLosesNothing) {
  const auto gain = [](const Material& material) {
    EncodeOptions options = quick(24);
    const double tiled = encode(material, options).quality.psnr;
    options.format_version = 1;
    return tiled - encode(material, options).quality.psnr;
  };
  EXPECT_GT(gain(partly_busy(512, [](int x, int y) { return x < 250 && y < 250; })), 2);
  EXPECT_GT(gain(generate_material(Generated::stones, 512, 512)), -0.15);
}

TEST(SlowTiled, ATinyMaterialGetsBlendedSynthesisAndBeatsFormatOne) {
  const Material material = generate_material(Generated::stones, 64, 64);
  EncodeOptions options;
  const Encoded encoded = encode(material, options);
  container::Model model;
  ASSERT_TRUE(container::read_model(encoded.file, model).ok());
  EXPECT_TRUE(model.shape.blended);
  options.format_version = 1;
  EXPECT_GT(encoded.quality.psnr, encode(material, options).quality.psnr);
}

// Glowing spots, a metal disc and a scratch, over a busy colour and roughness.
Material flat_beside_busy(int side) {
  std::vector<Map> maps = generate_material(Generated::stones, side, side).maps;
  maps = {maps[0], maps[2]};
  for (Map& map : maps) map.levels.resize(1);
  Image glow(side, side, 3, SampleType::u8);
  Image metal(side, side, 1, SampleType::u8);
  Image normal = glow;
  for (int i = 0; i < side * side; ++i) {
    const int x = i % side;
    const int y = i / side;
    const auto from = [&](int u, int v) { return static_cast<float>(std::hypot(x - u, y - v)); };
    const float spot = std::max(0.0F, 1 - std::min(from(40, 50), from(180, 120)) / 7);
    const float slope = x - y == 20 ? 0.25F : x - y == 22 ? -0.25F : 0;
    for (int c = 0; c < 3; ++c) {
      glow.set(x, y, c, spot / static_cast<float>(c + 1));
      normal.set(x, y, c, c < 2 ? 0.502F + slope : slope == 0 ? 1 : 0.85F);
    }
    metal.set(x, y, 0, from(90, 170) < 60 ? 1 : 0);
  }
  maps.push_back(map_of("glow", std::vector(3, Role::emissive), glow));
  maps.push_back(map_of("metal", {Role::metalness}, metal));
  maps.push_back(map_of("normal", std::vector(3, Role::normal), normal));
  return with_mips(maps);
}

// Of the texels that lie over 4 from any other value, the share whose error is longer than so many 8-bit
// steps.
double speck_share(const Image& wanted, const Image& found, float steps) {
  const int side = wanted.width();
  int flat = 0;
  int specks = 0;
  for (int i = 0; i < side * side; ++i) {
    const int x = i % side;
    const int y = i / side;
    bool even = true;
    for (int j = 0; j < 81 && even; ++j)
      even = wanted.at((x + side + j % 9 - 4) % side, (y + side + j / 9 - 4) % side, 0) == wanted.at(x, y, 0);
    float squares = 0;
    for (int c = 0; c < wanted.channels(); ++c)
      squares += std::pow(255 * (found.at(x, y, c) - wanted.at(x, y, c)), 2.0F);
    flat += even ? 1 : 0;
    specks += even && squares > steps * steps ? 1 : 0;
  }
  return static_cast<double>(specks) / flat;
}

TEST(SlowTiled, FlatChannelsStayFlatBesideBusyOnes) {
  const Material material = flat_beside_busy(256);
  const std::vector<Image> images = decoded_images(encode(material, {}));
  EXPECT_LT(speck_share(material.maps[2].levels[0], images[2], 0.5F), 0.0005);
  EXPECT_LT(speck_share(material.maps[3].levels[0], images[3], 0.5F), 0.0005);
  // One degree.
  EXPECT_LT(speck_share(material.maps[4].levels[0], images[4], 2.22F), 0.001);
}

}  // namespace
}  // namespace weft::encoder
