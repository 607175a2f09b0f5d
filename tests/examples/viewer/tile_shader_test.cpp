#include <random>

#include "formats/container/writer.h"
#include "tests/examples/viewer/tile_runner.h"
#include "tests/support/encoding.h"

namespace weft::test {
namespace {

constexpr uint32_t kOne = WEFT_CHANNEL_ONE;

// More than the four that a group encodes at once, and one that it must skip.
const std::vector<weft_texture> kTextures{{WEFT_BLOCK_BC7, 1, {0, 1, 2, kOne}},
                                          {WEFT_BLOCK_BC4, 0, {6}},
                                          {WEFT_BLOCK_BC1, 0, {0, 1, 2}},
                                          {WEFT_BLOCK_BC5, 0, {3, 4}},
                                          {WEFT_BLOCK_BC7, 0, {2, 1, 0, 9}},
                                          {WEFT_BLOCK_BC4, 0, {8}},
                                          {WEFT_BLOCK_BC7, 0, {7, WEFT_CHANNEL_ZERO, 6, kOne}}};

// Ten channels with no network, which code for any shape decodes. Only mip 0 has the samples.
Blob plain_file(int width, int height, const std::function<int(int x, int y, int channel)>& sample) {
  container::Model model;
  model.width = width;
  model.height = height;
  for (int c = 0; c < 10; ++c) {
    model.maps.push({"map", 1});
    model.channels.push({.storage = container::Storage::plain, .max_code = container::kCodeMax});
  }
  container::Tier tier{0, model.mip_count(), container::kNoWeights, {}};
  const container::TierLayout layout = tier_layout(model, tier);
  Blob data(layout.size);
  for (int c = 0; c < 10; ++c) {
    for (int i = 0; i < width * height; ++i) data[layout.plain[c] + i] = sample(i % width, i / width, c);
  }
  tier.data = data;
  model.tiers.push(tier);
  return write_model(model);
}

Blob plain_file(Generated kind) {
  std::vector<std::pair<Image, int>> channels;
  for (const Map& map : generate_material(kind, 64, 48).maps) {
    for (int c = 0; c < map.levels[0].channels(); ++c) channels.emplace_back(map.levels[0], c);
  }
  return plain_file(
      64, 48, [&](int x, int y, int c) { return texel_at(channels[c].first, x, y)[channels[c].second]; });
}

Blob trained_file(const std::string& shape) {
  encoder::EncodeOptions options = quick(4, shape);
  if (shape.starts_with("tiled")) options.bpp = 24;
  return encoder::encode(generate_material(Generated::stones, 44, 26), options).file;
}

TileOrder whole(const Blob& file, int mip) {
  const weft_region region = whole_mip(open_material(file), mip);
  return {&file, mip, 0, 0, region.width, region.height};
}

// Each texture's squared error, over all of the mips, is at most 0.2 dB above that of the CPU's blocks.
void expect_cpu_quality(TileRunner& runner, const Blob& file, int mips) {
  std::vector<TileOrder> orders(mips);
  for (int mip = 0; mip < mips; ++mip) orders[mip] = whole(file, mip);
  const auto blocks = runner.run(orders, kTextures);
  const OpenMaterial material = open_material(file);
  for (size_t t = 0; t < kTextures.size(); ++t) {
    if (kTextures[t].format == WEFT_BLOCK_BC1) continue;
    double ours = 0;
    double cpu = 0;
    for (int mip = 0; mip < mips; ++mip) {
      const BlockError error = block_error(material, mip, kTextures[t], blocks[mip][t]);
      EXPECT_EQ(error.lost_opaque_blocks, 0) << "texture " << t;
      ours += error.squares;
      cpu += block_error(material, mip, kTextures[t],
                         transcoded(material, kTextures[t], all_blocks(material, mip)))
                 .squares;
    }
    EXPECT_LE(ours, 1.047 * cpu) << "texture " << t;
  }
}

void expect_flat_blocks_kept(TileRunner& runner) {
  const Blob file =
      plain_file(64, 64, [](int x, int y, int c) { return (y / 4 * 16 + x / 4) * (2 * c + 1) % 256; });
  const auto blocks = runner.run({whole(file, 0)}, kTextures)[0];
  for (const size_t t : {0, 1, 3, 4})
    EXPECT_EQ(block_error(open_material(file), 0, kTextures[t], blocks[t]).worst, 0) << "texture " << t;
}

// A tile that reaches past every edge has the blocks of a plain material with those very texels.
void expect_borders(TileRunner& runner, const Blob& file) {
  const OpenMaterial material = open_material(file);
  const weft_region region = whole_mip(material, 2);
  const std::vector<uint8_t> texels = decode<uint8_t>(material, region);
  const auto fold = [](int x, int size, bool repeats) {
    return repeats ? (x + 9 * size) % size : std::clamp(x, 0, size - 1);
  };
  for (const uint32_t wrap : {1, 2}) {
    const Blob same = plain_file(32, 16, [&](int x, int y, int c) {
      return texels[(fold(y - 7, region.height, wrap == 2) * region.width +
                     fold(x - 13, region.width, wrap == 1)) *
                        10 +
                    c];
    });
    const auto blocks = runner.run({{&file, 2, -13, -7, 32, 16, wrap}, whole(same, 0)}, kTextures);
    EXPECT_EQ(blocks[0], blocks[1]) << "wrap " << wrap;
  }
}

void expect_bad_tiles_skipped(TileRunner& runner, const Blob& file) {
  const Blob other_shape = trained_file("cell-xs-f2c1");
  const Blob untouched(16, TileRunner::kUntouched);
  const std::vector<TileOrder> orders{{&file, 3, 0, 0, 4, 4},
                                      {&file, 0, 0, 0, 4, 4},
                                      {&file, -1, 0, 0, 4, 4},
                                      {&file, 6, 0, 0, 4, 4},
                                      {&other_shape, 3, 0, 0, 4, 4}};
  const auto blocks = runner.run(orders, {kTextures[0]}, 3);
  for (size_t i = 0; i < orders.size(); ++i) EXPECT_EQ(blocks[i][0] == untouched, i > 0) << "tile " << i;
  EXPECT_EQ(runner.run({orders[0]}, std::vector(9, kTextures[0]))[0], std::vector(9, untouched));
}

// One test for each language, since compiling the shader takes longer than all of these checks.
void check_tile_shader(codegen::Target target) {
  const Blob file = trained_file("tiled-xs");
  TileRunner runner(file, target);
  expect_cpu_quality(runner, file, 6);
  for (const Generated kind : {Generated::stones, Generated::atlas}) {
    SCOPED_TRACE(static_cast<int>(kind));
    expect_cpu_quality(runner, plain_file(kind), 1);
  }
  std::minstd_rand random(1);
  // A third of it is 0, and a third 255.
  const auto noise = [&](int, int, int) {
    return std::clamp(static_cast<int>(random() % 768) - 256, 0, 255);
  };
  expect_cpu_quality(runner, plain_file(48, 48, noise), 1);
  expect_flat_blocks_kept(runner);
  expect_borders(runner, file);
  expect_bad_tiles_skipped(runner, file);
}

TEST(SlowTileShader, GlslMatchesTheCpusEncoders) { check_tile_shader(codegen::Target::glsl); }
TEST(SlowTileShader, HlslMatchesTheCpusEncoders) { check_tile_shader(codegen::Target::hlsl); }

TEST(TileShader, IsOnlyForGlslAndHlsl) {
  codegen::Options options;
  options.target = codegen::Target::metal;
  options.tiles = true;
  EXPECT_EQ(problem_with(options), "the tile shader is for GLSL and HLSL");
}

}  // namespace
}  // namespace weft::test
