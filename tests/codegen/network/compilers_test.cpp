// What real compilers make of generated networks.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <regex>

#include "tests/codegen/network/networks.h"
#include "tests/emulator/vendor_compilers.h"
#include "tests/emulator/workshop.h"

namespace weft::test {
namespace {

using codegen::Precision;
using codegen::Target;
using codegen::WeightPlace;

std::ptrdiff_t count_of(const std::string& pattern, const std::string& text) {
  const std::regex expression(pattern);
  return std::distance(std::sregex_iterator(text.begin(), text.end(), expression), {});
}

std::string stand_alone_text(const codegen::TensorGraph& graph, const codegen::NetworkOptions& options) {
  const codegen::split::Schedule schedule = schedule_of(graph);
  return codegen::generate_network(schedule, options).files[schedule.is_function ? 1 : 0].text;
}

class SlowFusedNetwork : public testing::TestWithParam<const char*> {};

TEST_P(SlowFusedNetwork, IsOneKernelThatKeepsItsActivationsInRegisters) {
  const std::string architecture = GetParam();
  const bool nvidia = architecture.starts_with("sm_");
  const codegen::NetworkCode code =
      codegen::generate_network(schedule_of(perceptron({64, 64, 64, 64, 16})),
                                {nvidia ? Target::cuda : Target::hip, "mlp", Precision::f16});
  const auto compiled = compile_with(nvidia ? emulator::Tool::kNvcc : emulator::Tool::kClangHip,
                                     {code.device_code}, architecture);
  if (!compiled) GTEST_SKIP() << "the compiler for " << architecture << " is missing";
  ASSERT_EQ(compiled->log, "");
  ASSERT_EQ(compiled->kernels.size(), 1U);
  const emulator::KernelCost& cost = compiled->kernels.at("mlp_kernel");
  fmt::print("{}: {} registers, {} instructions\n", architecture, cost.registers, cost.instructions);
  EXPECT_EQ(cost.spill_bytes, 0);
  EXPECT_EQ(cost.stack_bytes, 0);
  EXPECT_EQ(cost.shared_bytes, 0);
  if (cost.disassembly.empty()) GTEST_SKIP() << "nvdisasm is missing";
  // A lane's 16 outputs are four stores of 16 bytes, and nothing else is written.
  EXPECT_EQ(count_of(nvidia ? R"(\bSTG?\.)" : "(global|flat)_store", cost.disassembly), 4);
  // The layers have 52 tiles of weights, each of which serves all the rows of a wave.
  const int products_of_tile = architecture == "sm_75" ? 8 : nvidia || architecture[3] == '9' ? 4 : 2;
  EXPECT_EQ(count_of("HMMA|v_mfma|v_wmma", cost.disassembly), 52 * products_of_tile);
  // Every lane must take part in a product, so none may come after the guard of a store.
  if (!nvidia) {
    const size_t first_guard = cost.disassembly.find("saveexec");
    ASSERT_NE(first_guard, std::string::npos);
    EXPECT_EQ(count_of("v_mfma|v_wmma", cost.disassembly.substr(first_guard)), 0);
  }
}

INSTANTIATE_TEST_SUITE_P(SlowVendors, SlowFusedNetwork,
                         testing::Values("sm_75", "sm_80", "sm_90", "sm_120", "gfx1100", "gfx1201", "gfx90a",
                                         "gfx942"),
                         [](const auto& test) { return std::string(test.param); });

// A function and some kernels, in both precisions and with weights in both places, as one translation unit.
std::string assorted_text(Target target) {
  return stand_alone_text(radiance_field(), {target, "a", Precision::f16, WeightPlace::buffer}) +
         stand_alone_text(perceptron({3, 9, 2}), {target, "b"}) +
         stand_alone_text(convolutions(8, 8, 6), {target, "c", Precision::f16}) +
         stand_alone_text(centred_layers(), {target, "d", Precision::f32, WeightPlace::buffer});
}

void expect_no_warning(const std::string& text, const std::vector<std::string>& command) {
  if (!emulator::is_on_path(command[0])) GTEST_SKIP() << command[0] << " is missing";
  const auto [ok, output] = emulator::Workshop({text}).run(command);
  EXPECT_TRUE(ok);
  EXPECT_EQ(output, "");
}

TEST(SlowNetworkToolchain, CppHasNoWarnings) {
  for (const char* compiler : {"g++", "clang++"}) {
    expect_no_warning(assorted_text(Target::cpp), {compiler, "-std=c++17", "-Wall", "-Wextra", "-Wshadow",
                                                   "-pedantic", "-fsyntax-only", "-x", "c++", "kernel.cu"});
  }
}

TEST(SlowNetworkToolchain, NvccTakesTheHostCode) {
  expect_no_warning(assorted_text(Target::cuda), {"nvcc", "-std=c++17", "-arch=sm_89", "-c", "kernel.cu"});
}

TEST(SlowNetworkToolchain, HipccTakesTheHostCode) {
  expect_no_warning(assorted_text(Target::hip),
                    {"hipcc", "-std=c++17", "-O2", "--offload-arch=gfx90a", "-x", "hip", "-c", "kernel.cu"});
}

TEST(SlowNetworkToolchain, GlslangCompilesCooperativeVectors) {
  const char* compiler = std::getenv("WEFT_NEW_GLSLANG");
  if (compiler == nullptr) GTEST_SKIP() << "a recent glslang, which WEFT_NEW_GLSLANG names, is missing";
  const emulator::Workshop workshop(
      {stand_alone_text(perceptron({7, 32, 3}), {Target::glsl, "n", Precision::f16, {}, true})});
  const auto [ok, output] = workshop.run(
      {compiler, "-V", "--target-env", "vulkan1.3", "--spirv-val", "-H", "-S", "comp", "kernel.cu"});
  EXPECT_TRUE(ok) << output.substr(0, 2000);
  EXPECT_EQ(count_of("CooperativeVectorMatrixMulNV", output), 2);
}

}  // namespace
}  // namespace weft::test
