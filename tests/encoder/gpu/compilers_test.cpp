// The kernels through the vendors' compilers.
#include <regex>

#include "encoder/gpu/kernel_source.h"
#include "tests/emulator/vendor_compilers.h"
#include "tests/emulator/workshop.h"
#include "tests/encoder/gpu/problem.h"
#include "tests/gpu/hiprtc.h"

namespace weft::encoder {
namespace {

// `planes` are a tiled shape's.
gpu::Source source_for(const char* name, int outputs, int planes = 0) {
  const container::Shape& shape = find_shape(name)->shape;
  return kernel_source(
      NetworkLayout(FloatNetwork(shape.tiled ? shape.with_planes(planes) : shape, outputs, 0)));
}

void expect_clean(const std::string& architecture, const char* shape, int outputs, int planes = 0) {
  SCOPED_TRACE(architecture);
  const gpu::Architecture traits = gpu::describe_architecture(architecture);
  const bool nvidia = traits.kind == gpu::Kind::kCuda;
  auto compiled = emulator::compile_with(nvidia ? emulator::Tool::kNvrtc : emulator::Tool::kClangHip,
                                         source_for(shape, outputs, planes), architecture);
  if (!compiled) GTEST_SKIP() << "the compiler is not installed";
  ASSERT_TRUE(compiled->ok) << compiled->log;
  EXPECT_EQ(compiled->log, "");
  EXPECT_EQ(compiled->kernels.size(), 8U);
  for (const auto& [name, cost] : compiled->kernels) {
    EXPECT_EQ(cost.spill_bytes, 0) << name;
    EXPECT_EQ(cost.stack_bytes, 0) << name;
    // An atomic sum of floats would make runs differ. move_weights only counts its blocks.
    const std::regex atomic(name == "move_weights" ? R"((ATOM|RED)\S*\.F|atomic\S*_(f|cmpswap))"
                                                   : R"(ATOM|\bREDG?\.|atomic)");
    EXPECT_FALSE(std::regex_search(cost.disassembly, atomic)) << name;
  }
  if (traits.matrix_unit == gpu::MatrixUnit::kNone) return;
  if (nvidia && !emulator::is_on_path("nvdisasm")) GTEST_SKIP() << "nvdisasm is missing";
  const char* product = nvidia ? "HMMA" : traits.wave_size == 64 ? "v_mfma_f32" : "v_wmma_f32";
  EXPECT_NE(compiled->kernels["run_pass"].disassembly.find(product), std::string::npos);
  EXPECT_EQ(compiled->kernels["sum_gradients"].disassembly.find(product) == std::string::npos,
            find_shape(shape)->shape.uniform());
  if (!nvidia || std::string_view(shape) != "cell-l-f8c4") return;
  // With loops only over batches and for --perceptual, this bounds what a tile runs.
  EXPECT_EQ(compiled->kernels["run_pass"].loops, 2);
  EXPECT_LE(compiled->kernels["run_pass"].instructions, 2500);
}

TEST(SlowGpuCompilers, TheDefaultShapesUseMatrixInstructionsAndNeverSpill) {
  for (const char* architecture : emulator::kArchitectures) expect_clean(architecture, "tiled-m", 10, 10);
  expect_clean("sm_90", "tiled-l", 11, 20);
  expect_clean("sm_90", "cell-l-f8c4", 10);
}

TEST(SlowGpuCompilers, SoDoTheLargestShapes) {
  expect_clean("sm_89", "cell-xl-f42c16", 32);
  expect_clean("sm_90", "cell-deep-f8c4", 10);
  expect_clean("gfx942", "uniform-l-f10c7", 32);
}

TEST(SlowGpuCompilers, HiprtcCompilesTheKernels) {
  test::expect_hiprtc_compiles([](const char*) {
    return test::has_current_rocm() ? source_for("cell-l-f8c4", 10) : source_for(test::kSmallShape, 3);
  });
}

// The kernels assert the same of their own arrays, but there are too many shapes to compile each.
TEST(SlowGpuLayout, EveryShapeFitsInSharedMemoryAndGivesEachParameterItsOwnPlace) {
  std::vector<NamedShape> shapes = ladder();
  for (NamedShape named : tiled_shapes()) {
    named.shape = named.shape.with_planes(
        std::min(container::kMaxTiledPlanes, container::kMaxTiledFields / named.shape.fine[0].slots));
    shapes.push_back(named);
  }
  for (const NamedShape& named : shapes) {
    for (const int outputs : {1, container::kMaxChannels}) {
      const FloatNetwork network(named.shape, outputs, 0);
      const NetworkLayout layout(network);
      const int row =
          layout.layers[0].columns + 2 * layout.activation_count() + layout.layers.back().rows + 8;
      const int fields = padded(named.shape.fine.fields()) + padded(named.shape.coarse.fields());
      EXPECT_LE(std::max({layout.batch_tiles * 16 * 2 * row, 256 * fields, 64 * layout.widest_basis + 1024}),
                48 * 1024)
          << named.name;
      if (outputs > 1) continue;
      std::vector<char> taken(layout.parameter_count());
      bool shared = false;
      const auto take = [&, places = taken.data()](size_t, int, int, int index) {
        shared |= places[index]++ != 0;
      };
      layout.for_each_weight(network, take);
      layout.for_each_bias(network, take);
      EXPECT_FALSE(shared) << named.name;
    }
  }
}

}  // namespace
}  // namespace weft::encoder
