#include "tests/emulator/vendor_compilers.h"

#include <gtest/gtest.h>

#include "gpu/compiler.h"
#include "gpu/discovery.h"
#include "tests/emulator/emulated_device.h"
#include "tests/emulator/workshop.h"
#include "tests/gpu/hiprtc.h"
#include "tests/gpu/kernel_files.h"

namespace weft::test {
namespace {

using emulator::Tool;

// The operations, and a check that the host and warp.h make the same of an architecture.
gpu::Source operations_for(const char* architecture) {
  const gpu::Architecture traits = gpu::describe_architecture(architecture);
  gpu::Source source = kernel_file("operations.cu");
  source.text += "static_assert(WEFT_MATRIX_UNIT == " + std::to_string(static_cast<int>(traits.matrix_unit)) +
                 " && kWaveSize == " + std::to_string(traits.wave_size) + ");\n";
  return source;
}

void expect_clean(Tool tool, const char* architecture, const char* dot, const char* bytes,
                  const char* halves) {
  SCOPED_TRACE(architecture);
  auto compiled = emulator::compile_with(tool, operations_for(architecture), architecture);
  if (!compiled) GTEST_SKIP() << "the compiler is not installed";
  ASSERT_TRUE(compiled->ok) << compiled->log;
  EXPECT_EQ(compiled->log, "");
  const emulator::KernelCost& cost = compiled->kernels["operations"];
  EXPECT_GT(cost.registers, 4);
  EXPECT_EQ(cost.stack_bytes, 0);
  EXPECT_EQ(cost.shared_bytes, 2048);
  if (tool != Tool::kClangHip && !emulator::is_on_path("nvdisasm")) GTEST_SKIP() << "nvdisasm is missing";
  EXPECT_GT(cost.instructions, 50);
  for (const auto& [kernel, word] :
       {std::pair{"operations", dot}, {"multiply_bytes", bytes}, {"multiply_halves", halves}})
    EXPECT_NE(compiled->kernels[kernel].disassembly.find(word), std::string::npos) << word;
}

TEST(SlowVendorCompilers, NvrtcTurnsTheOperationsIntoNativeInstructions) {
  expect_clean(Tool::kNvrtc, "sm_75", "IDP.4A.S8.S8", "IMMA.8816.S8.S8", "HMMA.1688.F32");
  for (const char* architecture : {"sm_80", "sm_89", "sm_90", "sm_120"})
    expect_clean(Tool::kNvrtc, architecture, "IDP.4A.S8.S8", "IMMA.16832.S8.S8", "HMMA.16816.F32");
}

TEST(SlowVendorCompilers, NvccTurnsTheOperationsIntoNativeInstructions) {
  expect_clean(Tool::kNvcc, "sm_89", "IDP.4A.S8.S8", "IMMA.16832.S8.S8", "HMMA.16816.F32");
}

TEST(SlowVendorCompilers, ClangTurnsTheOperationsIntoNativeInstructions) {
  expect_clean(Tool::kClangHip, "gfx1030", "v_dot4", "", "");
  for (const char* architecture : {"gfx1100", "gfx1201"})
    expect_clean(Tool::kClangHip, architecture, "v_dot4_i32_iu8", "v_wmma_i32_16x16x16_iu8",
                 "v_wmma_f32_16x16x16_f16");
  expect_clean(Tool::kClangHip, "gfx90a", "v_dot4", "v_mfma_i32_16x16x16i8", "v_mfma_f32_16x16x16f16");
  expect_clean(Tool::kClangHip, "gfx942", "v_dot4", "v_mfma_i32_16x16x32_i8", "v_mfma_f32_16x16x16_f16");
}

TEST(SlowVendorCompilers, HiprtcCompilesTheOperations) { expect_hiprtc_compiles(operations_for); }

// A missing function would be reported before the card is looked for.
TEST(SlowVendorLibraries, TheRealHipRuntimeHasEveryFunction) {
  for (const gpu::BackEnd& back_end : gpu::discover()) {
    if (back_end.kind != gpu::Kind::kHip || back_end.problem.empty()) continue;
    if (!has_current_rocm() && back_end.problem.find("could not be loaded") != std::string::npos)
      GTEST_SKIP() << "the HIP runtime is missing";
    EXPECT_TRUE(back_end.problem.starts_with("HIP found no AMD GPU")) << back_end.problem;
  }
}

TEST(SlowVendorCompilers, NvrtcGivesPtxForACardFromTheFuture) {
  std::optional<gpu::Compiler> compiler;
  try {
    compiler.emplace(gpu::Kind::kCuda);
  } catch (const gpu::Error& error) {
    GTEST_SKIP() << "hiprtc is missing: " << error.what();
  }
  const std::string ptx = compiler->compile(operations_for("sm_990"), "sm_990").code;
  EXPECT_NE(ptx.find(".entry multiply_bytes"), std::string::npos);
  EXPECT_NE(ptx.find("mma.sync.aligned.m16n8k32"), std::string::npos);
}

TEST(SlowVendorCompilers, ReportWarningsErrorsAndSpills) {
  const gpu::Source spilling{R"(#include "gpu/warp.h"
    WEFT_KERNEL(1024) crowded(volatile int* p) {
      int unused, v[150];
      WEFT_UNROLL for (int i = 0; i < 150; ++i) v[i] = p[i + weft_gpu::thread_index()];
      WEFT_UNROLL for (int i = 0; i < 150; ++i) p[i] = v[149 - i];
    })"};
  for (const auto& [tool, architecture] : {std::pair{Tool::kNvrtc, "sm_89"}, {Tool::kClangHip, "gfx90a"}}) {
    auto compiled = emulator::compile_with(tool, spilling, architecture);
    if (!compiled) GTEST_SKIP() << "the compiler is not installed";
    EXPECT_NE(compiled->log.find("unused"), std::string::npos) << compiled->log;
    EXPECT_GT(compiled->kernels["crowded"].spill_bytes, 0) << architecture;
    compiled = emulator::compile_with(tool, {"not_a_type x;"}, architecture);
    EXPECT_TRUE(compiled && !compiled->ok && compiled->log.find("not_a_type") != std::string::npos);
  }
}

TEST(SlowVendorCompilers, TheHeadersAlsoCompileInTheHostPass) {
  if (!emulator::is_on_path("nvcc") || !emulator::is_on_path("hipcc"))
    GTEST_SKIP() << "nvcc or hipcc is missing";
  gpu::Source source = kernel_file("operations.cu");
  source.text = "#ifdef __HIP__\n#include <hip/hip_runtime.h>\n#endif\n" + source.text;
  const emulator::Workshop workshop(source);
  for (const auto& result : {workshop.compile({"nvcc", "-std=c++17", "-arch=sm_80",
                                               "-Xcompiler=-Wall,-Wextra", "-c", "kernel.cu"}),
                             workshop.compile({"hipcc", "-std=c++17", "--offload-arch=gfx90a", "-Wall",
                                               "-Wextra", "-c", "kernel.cu"})}) {
    EXPECT_TRUE(result.ok);
    EXPECT_EQ(result.output, "");
  }
}

void check_prototypes(const char* probe, std::vector<std::string> command) {
  command.insert(command.end(), {"-std=c++17", "-I", WEFT_SOURCE_DIR, "-x", "c++", "-c", "kernel.cu"});
  if (!emulator::Workshop({probe}).compile(command).ok) GTEST_SKIP() << "the headers are not installed";
  const auto result = emulator::Workshop(kernel_file("prototypes.cu")).compile(command);
  EXPECT_TRUE(result.ok) << result.output;
}

TEST(SlowVendorHeaders, AgreeWithOurCudaPrototypes) { check_prototypes("#include <nvrtc.h>", {"nvcc"}); }

TEST(SlowVendorHeaders, AgreeWithOurHipPrototypes) {
  check_prototypes("#include <hip/hip_version.h>", {"c++", "-DCHECK_HIP", "-D__HIP_PLATFORM_AMD__"});
}

}  // namespace
}  // namespace weft::test
