// The warp operations: in the emulator for every matrix unit, and on each real card that is present.
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "gpu/discovery.h"
#include "tests/emulator/emulated_device.h"
#include "tests/gpu/kernel_files.h"

namespace weft::test {
namespace {

using gpu::MatrixUnit;

std::vector<int> random_words(size_t count, uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<int> words(count);
  for (int& word : words) word = static_cast<int>(random());
  return words;
}

int byte_of(int word, int index) { return static_cast<int8_t>(word >> 8 * index); }

void check_scalar_operations(gpu::Device& device, const gpu::Module& module) {
  constexpr int kThreads = 128, kAll = 3 * kThreads;
  const int wave = device.info().wave_size;
  const std::vector<int> in = random_words(4 * kAll, 1);
  const gpu::Buffer in_buffer = device.copy_of(in), out_buffer = device.allocate(64 * kAll);
  const gpu::Buffer counter = device.copy_of(std::array{0});
  device.launch(module, "operations", {3, kThreads}, in_buffer, out_buffer, counter);
  const std::vector<int> all = device.read<int>(out_buffer);
  std::vector<bool> tickets(kAll);
  for (int thread = 0; thread < kAll; ++thread) {
    const int *words = &in[4 * thread], *out = &all[16 * thread];
    const auto x_of = [&](int t) { return static_cast<float>(in[4 * t] & 1023) / 8; };
    const float x = x_of(thread);
    int dot = 7;
    for (int i = 0; i < 4; ++i) dot += byte_of(words[0], i) * byte_of(words[1], i);
    const int permuted = (words[2] & 0x00ff00ff) | (words[3] & ~0x00ff00ff);
    const std::vector<int> expected = {3,
                                       thread % wave,
                                       in[4 * (thread ^ (kThreads - 1)) + 3],
                                       in[4 * (thread - thread % wave + 5)],
                                       in[4 * (thread ^ wave / 2) + 1],
                                       std::bit_cast<int>(x_of(thread ^ 1)),
                                       dot,
                                       permuted,
                                       std::array{2, 3, 5, 7}[thread % 4],
                                       std::bit_cast<int>(std::floor(x)),
                                       std::bit_cast<int>(std::nearbyint(x))};
    ASSERT_EQ(std::vector(out, out + expected.size()), expected) << "thread " << thread;
    ASSERT_FLOAT_EQ(std::bit_cast<float>(out[11]), x);
    ASSERT_NEAR(std::bit_cast<float>(out[12]), x + 1, 1e-3);
    ASSERT_EQ(std::bit_cast<float>(out[13]), x);
    int exponent = 0;
    const float fraction = std::frexp(-x / 3, &exponent);
    ASSERT_EQ(std::bit_cast<float>(out[14]), std::ldexp(std::nearbyint(fraction * 2048), exponent - 11));
    tickets.at(out[15]) = true;
  }
  EXPECT_EQ(tickets, std::vector(kAll, true));
}

// One line of the table in warp.h: a word's row and first k, and a sum's row and column.
struct ByteLayout {
  MatrixUnit unit;
  const char* kernel;
  int a_words, b_words, sums;
  using Places = std::array<int, 2> (*)(int l, int i);
  Places a, b, c;
};

#define PLACE(first, second)                                           \
  [](int l, [[maybe_unused]] int i) {                                  \
    [[maybe_unused]] int g = l / 4, t = l % 4, r = l % 16, h = l / 16; \
    return std::array{first, second};                                  \
  }
constexpr ByteLayout kByteLayouts[] = {
    {MatrixUnit::kSm75, "multiply_bytes", 1, 1, 2, PLACE(g, 4 * t), PLACE(4 * t, g), PLACE(g, 2 * t + i)},
    {MatrixUnit::kSm80, "multiply_bytes", 4, 2, 4, PLACE(g + 8 * (i % 2), 4 * t + 16 * (i / 2)),
     PLACE(4 * t + 16 * i, g), PLACE(g + 8 * (i / 2), 2 * t + i % 2)},
    {MatrixUnit::kSm80, "multiply_bytes_k16", 2, 1, 4, PLACE(g + 8 * i, 4 * t), PLACE(4 * t, g),
     PLACE(g + 8 * (i / 2), 2 * t + i % 2)},
    {MatrixUnit::kGfx90a, "multiply_bytes", 1, 1, 4, PLACE(r, 4 * h), PLACE(4 * h, r), PLACE(4 * h + i, r)},
    {MatrixUnit::kGfx942, "multiply_bytes", 2, 2, 4, PLACE(r, 8 * h + 4 * i), PLACE(8 * h + 4 * i, r),
     PLACE(4 * h + i, r)},
    {MatrixUnit::kGfx11, "multiply_bytes", 4, 4, 8, PLACE(r, 4 * i), PLACE(4 * i, r), PLACE(2 * i + h, r)},
    {MatrixUnit::kGfx12, "multiply_bytes", 2, 2, 8, PLACE(r, 8 * h + 4 * i), PLACE(8 * h + 4 * i, r),
     PLACE(8 * h + i, r)}};
#undef PLACE

void check_byte_product(gpu::Device& device, const gpu::Module& module, const ByteLayout& layout) {
  // Eight words for each row of A and each column of B.
  const std::vector<int> a = random_words(16 * 8, 2), b = random_words(16 * 8, 3);
  std::vector<int> a_fragments, b_fragments, sums, expected;
  int depth = 0;
  for (int lane = 0; lane < device.info().wave_size; ++lane) {
    for (int i = 0; i < layout.a_words; ++i) {
      const auto [row, k] = layout.a(lane, i);
      a_fragments.push_back(a[8 * row + k / 4]);
      depth = std::max(depth, k + 4);
    }
    for (int i = 0; i < layout.b_words; ++i)
      b_fragments.push_back(b[8 * layout.b(lane, i)[1] + layout.b(lane, i)[0] / 4]);
  }
  for (int i = 0; i < device.info().wave_size * layout.sums; ++i) {
    const auto [row, column] = layout.c(i / layout.sums, i % layout.sums);
    int sum = sums.emplace_back(1'000'003 * i);
    for (int k = 0; k < depth; ++k)
      sum += byte_of(a[8 * row + k / 4], k % 4) * byte_of(b[8 * column + k / 4], k % 4);
    expected.push_back(sum);
  }
  const gpu::Buffer c = device.copy_of(sums);
  device.launch(module, layout.kernel, {1, device.info().wave_size}, device.copy_of(a_fragments),
                device.copy_of(b_fragments), c);
  EXPECT_EQ(device.read<int>(c), expected) << layout.kernel;
}

void check_half_product(gpu::Device& device, const gpu::Module& module) {
  // Sixteenths from -8 to 8, whose products and sums are exact.
  std::vector<float> values;
  for (const int word : random_words(3 * 256, 4)) values.push_back(static_cast<float>(byte_of(word, 0)) / 16);
  const std::span<float> a(values.data(), 256), b(&values[256], 256), c(&values[512], 256);
  const gpu::Buffer sums = device.copy_of(c);
  device.launch(module, "multiply_halves", {1, device.info().wave_size}, device.copy_of(a), device.copy_of(b),
                sums);
  for (int i = 0; i < 256; ++i)
    for (int k = 0; k < 16; ++k) c[i] += a[i / 16 * 16 + k] * b[16 * k + i % 16];
  EXPECT_EQ(device.read<float>(sums), std::vector(c.begin(), c.end()));
}

void check_matrix_loads(gpu::Device& device, const gpu::Module& module) {
  std::vector<uint16_t> halves(256), expected;
  std::iota(halves.begin(), halves.end(), 0);
  for (int lane = 0; lane < 32; ++lane) {
    for (int i = 0; i < 16; ++i) {
      const int matrix = i / 2 % 4, g = lane / 4, column = 2 * (lane % 4) + i % 2;
      expected.push_back(64 * matrix + (i < 8 ? 8 * g + column : 8 * column + g));
    }
  }
  const gpu::Buffer out = device.allocate(expected.size() * sizeof(uint16_t));
  device.launch(module, "load_halves", {1, 32}, device.copy_of(halves), out);
  EXPECT_EQ(device.read<uint16_t>(out), expected);
}

void check_operations(gpu::Device& device) {
  SCOPED_TRACE(device.info().name);
  const gpu::Module module = device.compile(kernel_file("operations.cu"));
  check_scalar_operations(device, module);
  for (const ByteLayout& layout : kByteLayouts)
    if (layout.unit == device.info().matrix_unit) check_byte_product(device, module, layout);
  if (device.info().matrix_unit != MatrixUnit::kNone) check_half_product(device, module);
  if (device.info().matrix_unit == MatrixUnit::kSm75 || device.info().matrix_unit == MatrixUnit::kSm80)
    check_matrix_loads(device, module);
}

TEST(WarpOperations, MatchTheirDescriptionsInTheEmulator) {
  for (const char* architecture : emulator::kDistinctArchitectures)
    check_operations(*emulator::make_device(architecture, {.optimisation = 0}));
}

TEST(WarpOperations, MatchTheirDescriptionsOnHardware) {
  int checked = 0;
  for (const gpu::BackEnd& back_end : gpu::discover()) {
    if (!back_end.problem.empty()) continue;
    check_operations(*gpu::open_device({back_end.kind, 0}));
    ++checked;
  }
  if (checked == 0) GTEST_SKIP() << "there is no GPU";
}

}  // namespace
}  // namespace weft::test
