// The emulator must catch the faults that other tests rely on it for.
#include <bit>
#include <cmath>
#include <set>

#include "tests/emulator/cuda_program.h"
#include "tests/emulator/emulated_device.h"
#include "tests/emulator/scheduler.h"
#include "tests/gpu/expect_error.h"
#include "tests/gpu/kernel_files.h"

#define WEFT_WAVE_SIZE 64
#define WEFT_MATRIX_UNIT WEFT_UNIT_NONE
#include "tests/emulator/device_code.h"
// After the emulator's side of it.
#include "gpu/warp_half.h"

namespace weft::test {
namespace {

class Emulator : public testing::Test {
 protected:
  std::unique_ptr<gpu::Device> device =
      emulator::make_device("gfx1100", {.optimisation = 0, .memory = 1 << 20});
  gpu::Module module = device->compile(kernel_file("faults.cu"));
  gpu::Buffer out = device->allocate(128 * sizeof(int));
};

TEST_F(Emulator, ShowsEveryMissingBarrier) {
  std::vector<int> right(128);
  for (int t = 0; t < 128; ++t) right[t] = 1000 + t;
  for (const int distance : {1, 16, 32, 64}) {
    for (const int missing : {-1, 0, 1, 2}) {
      device->launch(module, "pass_on", {1, 128}, out, distance, missing);
      EXPECT_EQ(device->read<int>(out) == right, missing < 0) << distance << ", barrier " << missing;
    }
  }
}

TEST_F(Emulator, PoisonsMemoryThatNothingHasWritten) {
  device->launch(module, "read_unwritten", {3, 1}, out);
  for (const float value : device->read<float>(out)) EXPECT_TRUE(std::isnan(value));
  const int word = device->read<int>(out)[0];
  EXPECT_TRUE(std::isnan(weft_gpu::low_half(word)) && std::isnan(weft_gpu::high_half(word)));
}

TEST_F(Emulator, TheSeedPicksTheOrderOfBlocksWavesAndLanes) {
  const auto order = [&](uint32_t seed) {
    const auto seeded = emulator::make_device("gfx1100", {.seed = seed});
    seeded->launch(module, "take_tickets", {2, 64}, seeded->copy_of(std::array{0}), out);
    return seeded->read<int>(out);
  };
  EXPECT_EQ(order(1), order(1));
  std::set<int> first_waves, first_lanes;
  for (uint32_t seed = 0; seed < 32; ++seed) {
    first_waves.insert(order(seed)[0] / 32);
    first_lanes.insert(order(seed)[0] % 32);
  }
  EXPECT_EQ(first_waves.size(), 4U);
  EXPECT_GT(first_lanes.size(), 10U);
}

TEST_F(Emulator, NamesWhatAGpuLeavesUndefined) {
  const std::array words = {
      "misbehave, block 0: deadlock by divergence: thread 0 waits at block_barrier (kernel.cu:",
      "deadlock by divergence",
      "has returned",
      "for lane",
      "not aligned",
      "over 48 KiB",
      "the same operands"};
  for (int fault = 0; fault < std::ssize(words); ++fault)
    expect_error([&] { device->launch(module, "misbehave", {1, 64}, out, fault); }, words[fault]);
  expect_error([&] { device->launch(module, "misbehave", {1, 40}, out, 7); }, "a wave of only 8 lanes");
  EXPECT_NO_THROW(device->launch(module, "misbehave", {1, 64}, out, 7));
}

TEST_F(Emulator, RefusesALaunchThatDoesNotFitItsKernel) {
  expect_error([&] { device->launch(module, "absent", {}); }, "no kernel named absent");
  expect_error([&] { device->launch(module, "misbehave", {1, 65}, out, 7); }, "at most 64 threads");
  expect_error([&] { device->launch(module, "misbehave", {}, out); }, "takes 2 arguments");
  expect_error([&] { device->launch(module, "misbehave", {}, out, size_t{7}); }, "has 4 bytes, not 8");
  expect_error([&] { (void)device->allocate(1 << 20); }, "too little memory");
  expect_error([&] { (void)device->compile({"not_a_type x;"}); }, "not_a_type");
}

TEST_F(Emulator, AGraphRunsOnlyWhenReplayed) {
  const gpu::Buffer counter = device->copy_of(std::array{0});
  const gpu::Graph graph = device->record([&] {
    device->launch(module, "take_tickets", {1, 5}, counter, out);
  });
  EXPECT_EQ(device->read<int>(counter)[0], 0);
  device->replay(graph);
  device->replay(graph);
  EXPECT_EQ(device->read<int>(counter)[0], 10);
}

#ifdef WEFT_SANITIZED
TEST_F(Emulator, AddressSanitizerSeesTheEndsOfBuffersAndSharedArrays) {
  EXPECT_DEATH(device->launch(module, "misbehave", {1, 32}, device->allocate(256), 8), "buffer-overflow");
  EXPECT_DEATH(device->launch(module, "misbehave", {1, 5}, out, 9), "buffer-overflow");
}
#endif

TEST(EmulatorInATest, RunsCodeThatIsCompiledIn) {
  std::vector<int> sums(2);
  emulator::run({2, 64}, WEFT_WAVE_SIZE, 1, [&] {
    int sum = weft_gpu::lane() + weft_gpu::block_index();
    for (int mask = 1; mask < weft_gpu::kWaveSize; mask *= 2) sum += weft_gpu::shuffle_xor(sum, mask);
    sums[weft_gpu::block_index()] = sum;
  });
  EXPECT_EQ(sums, (std::vector{2016, 2080}));
}

TEST(EmulatedProgram, RunsHostCodeAndLaunchesFromKernels) {
  const gpu::Source program{R"(#include <cuda_runtime.h>
    #include "gpu/warp.h"
    __global__ void child(int* sum, int amount) { weft_gpu::atomic_add(sum, amount); }
    __global__ void parent(int* sum, int amount) { child<<<2, 3>>>(sum, amount + weft_gpu::lane()); }
    int main(int, char** argv) {
      int sum = 0;
      parent<<<1, 2>>>(&sum, std::atoi(argv[1]));
      return sum;
    })"};
  EXPECT_EQ(emulator::run_cuda_program(program, "sm_80", {"10"}), 6 * 10 + 6 * 11);
}

TEST(EmulatorInATest, RoundsToTheNearestEvenHalf) {
  const auto half = [](float x) { return weft_gpu::pack_halves(x, 0); };
  EXPECT_EQ(weft_gpu::pack_halves(1, -2), static_cast<int>(0xc0003c00));
  EXPECT_EQ(std::vector({half(0x1p-24F), half(65504), half(65520), half(1e30F)}),
            std::vector({1, 0x7bff, 0x7c00, 0x7c00}));
  for (int bits = 0; bits < 0x7bff; ++bits) {
    const float value = weft_gpu::low_half(bits), middle = (value + weft_gpu::low_half(bits + 1)) / 2;
    ASSERT_EQ(half(value), bits);
    ASSERT_EQ(half(std::nextafter(middle, 0.0F)), bits);
    ASSERT_EQ(half(middle), bits + bits % 2);
    ASSERT_EQ(half(std::nextafter(middle, 1e9F)), bits + 1);
  }
}

}  // namespace
}  // namespace weft::test
