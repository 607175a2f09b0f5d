// Host code that drives generated kernels, run whole in the emulator.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include "codegen/codegen.h"
#include "tests/emulator/cuda_program.h"
#include "tests/emulator/workshop.h"
#include "tests/support/random_model.h"
#include "tests/support/temp_folder.h"
#include "weft/decoder.h"

namespace weft::test {
namespace {

std::string source_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(WEFT_SOURCE_DIR "/" + path).rdbuf();
  return text.str();
}

// A small shape, which compiles quickly, on a material with several tiles and tiers.
RandomModel small_model(uint32_t format_version, bool uniform = false) {
  for (uint32_t seed = 0;; ++seed) {
    const RandomModel random(seed, format_version);
    const container::Model& model = random.model;
    if (model.shape.uniform() == uniform && model.shape.multiply_adds(model.outputs()) < 2500 &&
        model.width > 16 && model.height > 8 && model.width * model.height < 1200 && model.tiers[0].mips > 1)
      return RandomModel(seed, format_version);
  }
}

// The exit status is how many tiles failed for lack of their layout.
// The first shape is tiled, and the second is of format 1.
int check_tiles(const std::string& architecture, bool second_is_uniform) {
  EXPECT_NE(dlopen(WEFT_DECODER_LIBRARY, RTLD_NOW | RTLD_GLOBAL), nullptr) << dlerror();
  const TempFolder folder;
  gpu::Source program{R"(#include "check.cuh"
    int main(int, char** argv) { return check_tiles(File(argv[1]), File(argv[2]), 8); })"};
  for (const char* path : {"tests/gpu/tiles/check.cuh", "tests/gpu/tiles/scene.cuh"})
    program.headers.push_back({std::filesystem::path(path).filename(), source_text(path)});
  for (const std::string name : {"tiles.cuh", "tile_kernels.cuh", "decoder.h", "gpu.h", "streaming.h"})
    program.headers.push_back({"weft/" + name, source_text((name.ends_with(".h") ? "decoder" : "gpu") +
                                                           ("/include/weft/" + name))});

  std::vector<std::string> files;
  for (const std::string name : {"first", "second"}) {
    const RandomModel random = name == "first" ? small_model(2) : small_model(1, second_is_uniform);
    codegen::Options options;
    options.target = architecture.starts_with("gfx") ? codegen::Target::hip : codegen::Target::cuda;
    options.name = name;
    program.headers.push_back({name + ".cuh", codegen::generate(random.model, options).header.text});
    const std::vector<uint8_t> file = random.file();
    files.push_back(folder.write(name + ".weft", std::as_bytes(std::span(file))));
  }
  return emulator::run_cuda_program(program, architecture, files);
}

TEST(TileRequests, GiveTheCpusBitsBothWaysOnMatrixInstructions) { EXPECT_EQ(check_tiles("sm_80", true), 2); }

TEST(SlowTileRequests, GiveTheCpusBitsOnDotProductsAtWaveSize64) {
  EXPECT_EQ(check_tiles("gfx906", false), 0);
}

TEST(SlowCudaExample, DrawsTheColourOfTheMaterial) {
  // Three constant channels of colour, in sRGB, after channels that the network decodes.
  RandomModel random = small_model(2);
  container::Model& model = random.model;
  ASSERT_LE(model.channels.count, container::kMaxChannels - 3);
  model.maps.push({"color", 3});
  for (const uint16_t code : {200 * 257, 90 * 257, 7 * 257})
    model.channels.push(
        {WEFT_ROLE_COLOR, true, container::Storage::constant, container::Curve::linear, code, code});
  codegen::Options options;
  options.name = "material";
  const gpu::Source program{source_text("examples/cuda/floor.cu"),
                            {{"material.cu", codegen::generate(model, options).stand_alone.text}}};
  const TempFolder folder;
  const std::vector<uint8_t> file = random.file();
  const std::string path = folder.write("a.weft", std::as_bytes(std::span(file)));
  ASSERT_EQ(emulator::run_cuda_program(program, "sm_80", {path, folder / "a.ppm", "18"}), 0);
  std::string expected = "P6\n18 9\n255\n";
  for (int pixel = 0; pixel < 18 * 9; ++pixel) expected += "\xc8\x5a\x07";
  EXPECT_EQ(folder.read("a.ppm"), expected);

  if (!emulator::is_on_path("nvcc")) GTEST_SKIP() << "nvcc is missing";
  const auto built =
      emulator::Workshop(program).compile({"nvcc", "-std=c++17", "-arch=sm_89", "-c", "kernel.cu"});
  EXPECT_TRUE(built.ok && built.output.empty()) << built.output;
}

}  // namespace
}  // namespace weft::test
