// Each vector kernel against plain scalar code, bit for bit. A kernel that passes on an instruction
// set cannot make a file depend on it.
#include "encoder/math/kernels.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/encoder/random_values.h"
#include "tests/support/fused_targets.h"

namespace weft::encoder {
namespace {

float adam_reference(const AdamStep& step, float raw, float& momentum, float& variance) {
  const float gradient = raw + 1e-15F;
  const float square = gradient * gradient;
  momentum = std::fma(step.momentum_decay, momentum - gradient, gradient);
  variance = std::fma(step.variance_decay, variance - square, square);
  return step.rate * momentum / std::sqrt(variance + 1e-20F);
}

void check_product(int rows, int columns) {
  const int depth = 1 + (rows + columns) % 11;
  const Values left = random_values(rows * depth, 1);
  const Values right = random_values(depth * columns, 2);
  const bool transposed = rows % 2 == 0;
  const Strided strided(left.data(), transposed ? 1 : depth, transposed ? rows : 1);
  const bool adds = rows % 3 != 0;
  Values got = random_values(rows * columns, 3);
  Values wanted = got;
  for (int i = 0; i < rows * columns; ++i) {
    if (!adds) wanted[i] = 0;
    for (int k = 0; k < depth; ++k) {
      wanted[i] = std::fma(left[i / columns * strided.row_stride + k * strided.column_stride],
                           right[k * columns + i % columns], wanted[i]);
    }
  }
  const Rows<float> out{got.data(), columns};
  kernels().multiply(
      {rows, columns, depth, strided, {right.data(), columns}, out, adds ? out : Rows<float>{}});
  EXPECT_EQ(got, wanted) << rows << "x" << columns;
}

TEST(Kernels, ProductsOfEverySizeSumInOneOrder) {
  test::for_each_fused_target([] {
    for (int rows = 1; rows <= 17; ++rows) {
      for (int columns = 8; columns <= 104; columns += 8) check_product(rows, columns);
    }
  });
}

TEST(Kernels, AProductSumsOnlyTheRunsThatItIsGiven) {
  test::for_each_fused_target([] {
    constexpr int kSide = 8;
    const Values left = random_values(kSide * kSide, 1);
    const Values right = random_values(kSide * kSide, 2);
    Values got(left.size());
    const std::array firsts{1, 5};
    kernels().multiply(
        {kSide, kSide, 2, {left.data(), kSide, 1}, {right.data(), kSide}, {got.data(), kSide}, {}, firsts});
    for (int i = 0; i < kSide * kSide; ++i) {
      float sum = 0;
      for (const int k : {1, 2, 5, 6})
        sum = std::fma(left[i / kSide * kSide + k], right[k * kSide + i % kSide], sum);
      EXPECT_EQ(got[i], sum);
    }
  });
}

TEST(Kernels, TransposesAndSumsTakeAnySize) {
  test::for_each_fused_target([] {
    for (int rows = 1; rows <= 9; ++rows) {
      for (int columns = 1; columns <= 9; ++columns) {
        const int count = rows * columns;
        const Values from = random_values(count, 4);
        Values got(count + 1, 7);
        kernels().transpose({from.data(), columns}, rows, columns, {got.data(), rows});
        kernels().add(from.data(), count, got.data());
        for (int i = 0; i < count; ++i) EXPECT_EQ(got[i], from[i % rows * columns + i / rows] + from[i]);
        EXPECT_EQ(got.back(), 7);
      }
    }
  });
}

TEST(Kernels, LatentsStepFreezeAndTakeTheirCountersNoise) {
  test::for_each_fused_target([] {
    constexpr uint32_t kCount = 64;
    const AdamStep step{0.7F, 0.6F, 0.8F};
    const Values top(kCount, 7);
    const Values gain = random_values(kCount, 9, 1, 1);
    Values levels = random_values(kCount, 10, 3.5F, 7);
    Values momentum = random_values(kCount, 11);
    Values variance = random_values(kCount, 12, 0.5F);
    Values gradient = random_values(kCount, 13);
    Values seen(kCount);
    Values wanted_levels(kCount);
    Values wanted_seen(kCount);
    for (uint32_t i = 0; i < kCount; ++i) {
      float first = momentum[i];
      float second = variance[i];
      const float change = second < 0 ? 0 : adam_reference(step, gradient[i], first, second) * gain[i];
      const float level = std::clamp(levels[i] - change, 0.0F, 7.0F);
      const bool frozen = second < 0 || std::abs(level - std::nearbyint(level)) < 0.1F;
      wanted_levels[i] = frozen ? std::nearbyint(level) : level;
      wanted_seen[i] = 2 * std::fma(frozen ? 0 : centred_random(99, i), 0.6F, wanted_levels[i]) / 7 - 1;
    }
    kernels().advance_latents(step, {levels.data(), momentum.data(), variance.data(), gradient.data(),
                                     seen.data(), top.data(), gain.data(), kCount, 99, 0.6F, 0.1F});
    EXPECT_EQ(levels, wanted_levels);
    EXPECT_EQ(seen, wanted_seen);
    EXPECT_EQ(gradient, Values(kCount));
  });
}

TEST(Kernels, AdamReplacesGradientsWithSteps) {
  test::for_each_fused_target([] {
    const AdamStep step{0.01F, 0.9F, 0.95F};
    Values gradient = random_values(24, 14);
    Values momentum = random_values(24, 15);
    Values variance = random_values(24, 16, 1);
    Values wanted = gradient;
    Values wanted_momentum = momentum;
    Values wanted_variance = variance;
    for (size_t i = 0; i < wanted.size(); ++i)
      wanted[i] = adam_reference(step, wanted[i], wanted_momentum[i], wanted_variance[i]);
    kernels().adam(step, gradient.data(), momentum.data(), variance.data(), 24);
    EXPECT_EQ(gradient, wanted);
    EXPECT_EQ(momentum, wanted_momentum);
    EXPECT_EQ(variance, wanted_variance);
  });
}

}  // namespace
}  // namespace weft::encoder
