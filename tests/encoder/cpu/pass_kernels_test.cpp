// Each of a pass's kernels against plain scalar code, bit for bit.
#include "encoder/cpu/pass_kernels.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/encoder/random_values.h"
#include "tests/support/fused_targets.h"

namespace weft::encoder {
namespace {

enum class Use { forward, rectified, backward, gated };

void check_layer(int rows, Use use) {
  const int depth = 1 + rows % 5;
  const bool forward = use == Use::forward || use == Use::rectified;
  const Values weights = random_values(rows * depth, 1);
  const Strided strided(weights.data(), forward ? depth : 1, forward ? 1 : rows);
  const Values in = random_values(depth * kPassCells, 2);
  const Values biases = random_values(rows, 3);
  Values gates = random_values(rows * kPassCells, 4);
  for (float& gate : gates) gate = std::clamp(4 * gate, 0.0F, kUnitCeiling);
  Values got = random_values((rows + 1) * kPassCells, 5);
  Values wanted = got;
  for (int i = 0; i < rows * kPassCells; ++i) {
    const int row = i / kPassCells;
    if (use != Use::gated) wanted[i] = forward ? biases[row] : 0;
    for (int k = 0; k < depth; ++k) {
      wanted[i] = std::fma(weights[row * strided.row_stride + k * strided.column_stride],
                           in[k * kPassCells + i % kPassCells], wanted[i]);
    }
    if (use == Use::rectified) wanted[i] = std::clamp(wanted[i], 0.0F, kUnitCeiling);
    if (use == Use::gated && (gates[i] <= 0 || gates[i] >= kSaturated)) wanted[i] = 0;
  }
  pass_kernels().apply({rows, depth, strided, in.data(), got.data(), forward ? biases.data() : nullptr,
                        use == Use::gated, use == Use::rectified,
                        use == Use::gated ? gates.data() : nullptr});
  EXPECT_EQ(got, wanted) << rows << " rows, use " << static_cast<int>(use);
}

TEST(PassKernels, LayersOfEveryHeightSumInOneOrder) {
  test::for_each_fused_target([] {
    for (int rows = 0; rows <= 28; ++rows) {
      for (const Use use : {Use::forward, Use::rectified, Use::backward, Use::gated}) check_layer(rows, use);
    }
  });
}

// add(the sum so far, position, cell of a tile) gives the next sum.
template <class Add>
float sum_in_tree(int positions, const Add& add) {
  std::array<float, kTileCells> sums{};
  for (int cell = 0; cell < kTileCells; ++cell) {
    for (int position = 0; position < positions; ++position) sums[cell] = add(sums[cell], position, cell);
  }
  for (int half = kTileCells / 2; half > 0; half /= 2) {
    for (int i = 0; i < half; ++i) sums[i] += sums[i + half];
  }
  return sums[0];
}

void check_gradient(int rows) {
  constexpr int kColumns = 8;
  constexpr int kPositions = 3;
  const Values values = random_values(kPositions * (rows + kColumns) * kPassCells, 6);
  const Rows<const float> gradients{values.data(), (rows + kColumns) * kPassCells};
  const Rows<const float> inputs = gradients.from_column(rows * kPassCells);
  Values weights(rows * kColumns, 9);
  Values biases(padded(rows), 9);
  pass_kernels().sum_gradient(
      {rows, kColumns, kPositions, gradients, inputs, {weights.data(), kColumns}, biases.data()});
  for (int i = 0; i < rows * kColumns; ++i) {
    EXPECT_EQ(weights[i], sum_in_tree(kPositions, [&](float sum, int position, int cell) {
                for (; cell < kPassCells; cell += kTileCells) {
                  sum = std::fma(gradients[position][i / kColumns * kPassCells + cell],
                                 inputs[position][i % kColumns * kPassCells + cell], sum);
                }
                return sum;
              }));
  }
  for (int row = 0; row < rows; ++row) {
    EXPECT_EQ(biases[row], sum_in_tree(kPositions, [&](float sum, int position, int cell) {
                float tiles = 0;
                for (; cell < kPassCells; cell += kTileCells)
                  tiles += gradients[position][row * kPassCells + cell];
                return sum + tiles;
              }));
  }
}

TEST(PassKernels, GradientsOfEveryHeightSumInOneTree) {
  test::for_each_fused_target([] {
    for (int rows = 1; rows <= 14; ++rows) check_gradient(rows);
  });
}

TEST(PassKernels, EachRowRoundsToItsOwnSteps) {
  test::for_each_fused_target([] {
    const Values start = random_values(2 * kPassCells, 4, 0, 700);
    const Values low{-100, 20};
    const Values unit{2, 0.5F};
    const Values inverse{0.5F, 2};
    Values rounded = start;
    pass_kernels().round_activations(rounded.data(), 2, low.data(), unit.data(), inverse.data());
    for (size_t i = 0; i < start.size(); ++i) {
      const size_t row = i / kPassCells;
      const float steps = std::clamp(std::nearbyint((start[i] - low[row]) / unit[row]), 0.0F, 255.0F);
      EXPECT_EQ(rounded[i], unit[row] * steps + low[row]);
    }
  });
}

TEST(PassKernels, InterpolationAndItsGradientSumInOneOrder) {
  test::for_each_fused_target([] {
    const Values corners = random_values(2 * 4 * kPassCells, 5);
    const Values shares = random_values(4, 6);
    Values out(2 * kPassCells);
    Values spread = corners;
    pass_kernels().interpolate(corners.data(), shares.data(), out.data(), 2);
    pass_kernels().spread_gradients(out.data(), shares.data(), spread.data(), 2);
    for (int i = 0; i < 2 * kPassCells; ++i) {
      const auto corner = [&](int k) { return (i / kTileCells * 4 + k) * kTileCells + i % kTileCells; };
      float sum = 0;
      for (int k = 0; k < 4; ++k) sum = std::fma(shares[k], corners[corner(k)], sum);
      EXPECT_EQ(out[i], sum);
      for (int k = 0; k < 4; ++k) EXPECT_EQ(spread[corner(k)], std::fma(shares[k], sum, corners[corner(k)]));
    }
  });
}

TEST(PassKernels, TheLossForgivesOvershootAtTheEndsOfARangeAndWeighsSpecks) {
  test::for_each_fused_target([] {
    constexpr int kOutputs = 9;
    OutputScaling scaling{0.3F};
    scaling.offset.fill(-0.4F);
    scaling.max_code.fill(2);
    std::vector<uint16_t> codes(kTileCells * kOutputs);
    std::vector<uint8_t> importance(codes.size());
    for (uint32_t i = 0; i < codes.size(); ++i) {
      codes[i] = mix(i) % 3;
      importance[i] = i % 3 == 0 ? kOnPlateau : static_cast<uint8_t>(mix(~i));
    }
    const Values weights = random_values(kOutputs, 7, 1);
    const Values predictions = random_values(kOutputs * kPassCells, 8);
    Values gradients = predictions;
    Values squares(codes.size(), 1);
    Values curvatures = predictions;
    pass_kernels().loss({&scaling, weights.data(), 2, codes.data(), importance.data(), kOutputs,
                         gradients.data(), squares.data(), 5, curvatures.data()});
    for (size_t i = 0; i < codes.size(); ++i) {
      const size_t value = i / kTileCells * kPassCells + i % kTileCells;
      const float code = codes[i];
      const float miss = predictions[value] - std::fma(code, 0.3F, -0.4F);
      const auto clamped = [&](float by) { return code == (by < 0 ? 0 : 2) ? 0 : by; };
      const float error = clamped(miss);
      const bool flat = importance[i] == kOnPlateau;
      const float weighted = flat ? error : error * (static_cast<float>(importance[i]) * (1.0F / 255));
      const float speck = flat ? clamped(miss + (1 - code) * (257 * 0.3F)) : 0;
      EXPECT_EQ(gradients[value], std::fma(speck, 5.0F, weighted) * (2 * weights[i / kTileCells]));
      EXPECT_EQ(squares[i], std::fma(weighted, error, 1.0F));
      const float slack = (miss - error) / (8 * 257 * 0.3F);
      const float share = flat ? 6 : static_cast<float>(importance[i]) * (1.0F / 255);
      EXPECT_EQ(curvatures[value], share * (2 * weights[i / kTileCells]) / std::fma(slack, slack, 1.0F));
    }
  });
}

TEST(PassKernels, RowsMultiplyAndSumCellByCell) {
  test::for_each_fused_target([] {
    constexpr int kDepth = 5;
    constexpr int kRows = 3;
    const Values left = random_values(kDepth * kPassCells, 9);
    const Values right = random_values(kDepth * kRows * kPassCells, 10);
    const Rows<const float> rights{right.data(), kRows * kPassCells};
    Values sums(kRows * kPassCells);
    Values products(left.size());
    Values open(left.size());
    Values units = left;
    for (float& unit : units) unit = std::clamp(4 * unit, 0.0F, kUnitCeiling);
    pass_kernels().sum_products(left.data(), rights, kDepth, kRows, {sums.data(), kPassCells});
    pass_kernels().multiply_rows(left.data(), rights, kDepth, products.data());
    pass_kernels().open_units(units.data(), kDepth, open.data());
    for (int i = 0; i < kRows * kPassCells; ++i) {
      float sum = 0;
      for (int k = 0; k < kDepth; ++k)
        sum = std::fma(left[k * kPassCells + i % kPassCells], rights[k][i], sum);
      EXPECT_EQ(sums[i], sum);
    }
    for (int i = 0; i < kDepth * kPassCells; ++i) {
      EXPECT_EQ(products[i], left[i] * rights[i / kPassCells][i % kPassCells]);
      EXPECT_EQ(open[i], units[i] > 0 && units[i] < kSaturated ? 1 : 0);
    }
  });
}

}  // namespace
}  // namespace weft::encoder
