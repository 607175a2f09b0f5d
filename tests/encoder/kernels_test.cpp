// Each vector kernel against plain scalar code, bit for bit. A kernel that passes on an instruction
// set cannot make a file depend on it.
#include "encoder/kernels.h"

#include <gtest/gtest.h>

#include <cmath>

#include "encoder/random.h"
#include "tests/support/fused_targets.h"

namespace weft::encoder {
namespace {

using Values = std::vector<float>;

Values random_values(size_t count, uint32_t seed, float centre = 0, float width = 2) {
  Values values(count);
  for (uint32_t i = 0; i < count; ++i) values[i] = centre + width * centred_random(mix(seed), i);
  return values;
}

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

TEST(Kernels, ActivationsAreRectifiedGatedCopiedAndRounded) {
  test::for_each_fused_target([] {
    const Values start = random_values(48, 4, 0, 700);
    Values rectified = start;
    Values gated(48, 3);
    Values rounded(48);
    const Values low(16, -100);
    const Values unit(16, 2);
    const Values inverse(16, 0.5F);
    kernels().rectify({rectified.data(), 16}, 3, 16);
    kernels().gate_gradients({gated.data(), 16}, {rectified.data(), 16}, 3, 16);
    kernels().copy({start.data(), 16}, 3, 16, {rounded.data(), 16});
    kernels().round_activations({rounded.data(), 16}, 3, 16, low.data(), unit.data(), inverse.data());
    for (size_t i = 0; i < start.size(); ++i) {
      EXPECT_EQ(rectified[i], std::max(start[i], 0.0F));
      EXPECT_EQ(gated[i], start[i] > 0 ? 3 : 0);
      EXPECT_EQ(rounded[i], 2 * std::clamp(std::nearbyint((start[i] + 100) / 2), 0.0F, 255.0F) - 100);
    }
  });
}

TEST(Kernels, InterpolationAndItsGradientSumInOneOrder) {
  test::for_each_fused_target([] {
    const Values corners = random_values(2 * 4 * 16, 5);
    const Values shares = random_values(4, 6);
    Values out(32);
    Values spread = corners;
    kernels().interpolate(corners.data(), shares.data(), {out.data(), 16}, 2, 16);
    kernels().spread_gradients({out.data(), 16}, shares.data(), spread.data(), 2, 16);
    for (int i = 0; i < 32; ++i) {
      const int first = i / 16 * 64 + i % 16;
      float sum = 0;
      for (int k = 0; k < 4; ++k) sum = std::fma(shares[k], corners[first + 16 * k], sum);
      EXPECT_EQ(out[i], sum);
      for (int k = 0; k < 4; ++k)
        EXPECT_EQ(spread[first + 16 * k], std::fma(shares[k], sum, corners[first + 16 * k]));
    }
  });
}

TEST(Kernels, TheLossForgivesOvershootAtTheEndsOfARange) {
  test::for_each_fused_target([] {
    constexpr int kOutputs = 9;
    OutputScaling scaling{0.3F};
    scaling.offset.fill(-0.4F);
    scaling.max_code.fill(2);
    std::vector<uint16_t> codes(kTileCells * kOutputs + kRowMultiple);
    std::vector<uint8_t> importance(codes.size());
    for (uint32_t i = 0; i < codes.size(); ++i) {
      codes[i] = mix(i) % 3;
      importance[i] = static_cast<uint8_t>(mix(~i));
    }
    const Values weights = random_values(16, 7, 1);
    const Values predictions = random_values(kTileCells * 16, 8);
    Values gradients = predictions;
    Values squares(16);
    kernels().loss({&scaling,
                    weights.data(),
                    codes.data(),
                    importance.data(),
                    kOutputs,
                    {gradients.data(), 16},
                    squares.data()});
    for (int o = 0; o < kOutputs; ++o) {
      float sum = 0;
      for (int cell = 0; cell < kTileCells; ++cell) {
        const float code = codes[cell * kOutputs + o];
        float error = predictions[cell * 16 + o] - std::fma(code, 0.3F, -0.4F);
        if (code == (error < 0 ? 0 : 2)) error = 0;
        const float weighted = error * (static_cast<float>(importance[cell * kOutputs + o]) * (1.0F / 255));
        sum = std::fma(weighted, error, sum);
        EXPECT_EQ(gradients[cell * 16 + o], weighted * weights[o]);
      }
      EXPECT_EQ(squares[o], sum);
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
