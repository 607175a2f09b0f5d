// Whole runs, from a material to a file that the integer decoder scores.
#include "encoder/gpu/card_choice.h"
#include "encoder/gpu/self_check.h"
#include "tests/encoder/gpu/problem.h"

namespace weft::encoder {
namespace {

using namespace test;

Encoded encode_on(const TrainingDevice& device, const Material& material, const char* shape, int epochs,
                  uint32_t seed = 0) {
  EncodeOptions options = quick(epochs, shape);
  if (!fixes_size(options)) options.bpp = 16;
  options.fit.seed = seed;
  options.fit.device = device;
  return encode(material, options);
}

void expect_cpu_quality(const Material& material, const char* shape, const char* architecture, int epochs,
                        double slack = 0.3) {
  TrainingDevice cpu;
  cpu.processor = Processor::gpu;
  const TrainingDevice card = training_card(test_device(architecture), "");
  // The two take tiles in different orders, and in one run so small that alone can be worth 0.3 dB.
  constexpr int kSeeds = 3;
  double wanted = 0;
  double found = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    wanted += encode_on(cpu, material, shape, epochs, seed).quality.psnr / kSeeds;
    const Encoded encoded = encode_on(card, material, shape, epochs, seed);
    found += encoded.quality.psnr / kSeeds;
    EXPECT_TRUE(encoded.warnings.empty());
  }
  std::printf("%s: %.2f dB, and %.2f dB on the CPU\n", shape, found, wanted);
  EXPECT_NEAR(found, wanted, slack);
  EXPECT_GT(wanted, encode_on(cpu, material, shape, 2).quality.psnr + 3) << "the run must be worth comparing";
}

TEST(SlowGpuRuns, TheCellFamilyLandsNearTheCpu) {
  expect_cpu_quality(three_channels(80, 64), kSmallShape, "sm_90", 40);
}

// A third of it is a plateau, whose tiles get few planes. With 20 tiles, one class more or less shows.
TEST(SlowGpuRuns, ATiledShapeLandsNearTheCpu) {
  std::vector<Map> maps = three_channels(80, 64).maps;
  maps[0].levels.resize(1);
  for (int i = 0; i < 3 * 28 * 64; ++i)
    maps[0].levels[0].set(i / 3 % 28, i / 3 / 28, i % 3, i % 3 == 0 ? 0 : 0.3F);
  expect_cpu_quality(with_mips(maps), "tiled-s", "sm_90", 40, 0.6);
}

TEST(SlowGpuRuns, BlendedSynthesisStaysAsItIs) {
  expect_cpu_quality(three_channels(48, 32), "tiled-xs", "gfx1100", 40);
}

TEST(SlowGpuRuns, TheUniformFamilyLandsNearTheCpu) {
  Material material = generate_material(Generated::stones, 48, 48);
  material.maps.erase(material.maps.begin(), material.maps.end() - 1);
  expect_cpu_quality(material, "uniform-s-f1c1", "gfx90a", 60);
}

TEST(GpuRuns, GiveTheSameBytesInAnyOrderOfThreads) {
  const auto bytes = [](uint32_t order) {
    return encode_on(training_card(test_device("sm_90", {.seed = order}), ""), three_channels(40, 24),
                     kSmallShape, 4)
        .file;
  };
  EXPECT_TRUE(bytes(1) == bytes(2));
}

TEST(GpuRuns, PassTheSelfCheck) {
  EXPECT_EQ(differences_from_cpu(gpu_backend_factory(test_card("sm_90"))), "");
}

}  // namespace
}  // namespace weft::encoder
