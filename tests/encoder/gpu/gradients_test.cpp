// One epoch of the kernels against the CPU's pass, whose own gradients are held to finite differences.
#include <map>

#include "encoder/cpu/cpu_pass.h"
#include "encoder/math/random.h"
#include "tests/encoder/gpu/problem.h"

namespace weft::encoder {
namespace {

using namespace test;

using NamedArrays = std::map<std::string, std::vector<float>>;

constexpr uint32_t kNoiseSeed = 5;

// Noise on the latents, and nothing moves.
EpochPlan still_epoch(bool rounds) {
  EpochPlan plan;
  plan.fine.noise = plan.coarse.noise = 0.9F;
  plan.rounds = rounds;
  return plan;
}

void append_rows(const Matrix& matrix, std::vector<float>& values) {
  for (int row = 0; row < matrix.rows(); ++row)
    values.insert(values.end(), matrix[row], matrix[row] + matrix.columns());
}

// `sums` is a network that holds gradients in place of its parameters.
void add_pass(const PassResult& result, FloatNetwork& sums) {
  for (size_t l = 0; l < sums.layers.size(); ++l) {
    FloatLayer& layer = sums.layers[l];
    for (int matrix = 0; matrix < layer.matrices; ++matrix)
      result.add_gradients(sums, static_cast<int>(l), matrix, layer.weights, layer.biases);
  }
}

FloatNetwork zeroed(FloatNetwork network) {
  for (FloatLayer& layer : network.layers) {
    layer.weights.clear();
    layer.biases.clear();
  }
  return network;
}

void name_layers(const FloatNetwork& gradients, NamedArrays& arrays) {
  for (size_t l = 0; l < gradients.layers.size(); ++l) {
    append_rows(gradients.layers[l].weights, arrays["weights " + std::to_string(l)]);
    append_rows(gradients.layers[l].biases, arrays["biases " + std::to_string(l)]);
  }
}

NamedArrays cpu_gradients(Problem& problem, const Quantiser* quantiser) {
  const FloatNetwork& network = problem.parameters.network;
  std::vector<TierState> states(problem.parameters.latents.begin(), problem.parameters.latents.end());
  for (uint32_t t = 0; t < states.size(); ++t) states[t].advance(still_epoch(false), kNoiseSeed, t);
  NamedArrays arrays;
  FloatNetwork sums = zeroed(network);
  Pass pass(network);
  PassResult result(network);
  for (uint32_t tile = 0; tile < problem.set.tiles.size(); ++tile) {
    result.tiles = {&tile, 1};
    pass.train({problem.set, network, states, &problem.weights, quantiser}, result);
    add_pass(result, sums);
    const TileRecords& records = result.record_gradients[0];
    std::ranges::copy(records.fine.values(), std::back_inserter(arrays["fine latents"]));
    std::ranges::copy(records.coarse.values(), std::back_inserter(arrays["coarse latents"]));
  }
  name_layers(sums, arrays);
  return arrays;
}

NamedArrays card_gradients(const DeviceState& state, const FloatNetwork& network) {
  NamedArrays arrays{{"fine latents", state.arrays.read(state.buffers.fine_gradients)},
                     {"coarse latents", state.arrays.read(state.buffers.coarse_gradients)}};
  const std::vector<float> values = state.arrays.read(state.buffers.gradients);
  FloatNetwork sums = zeroed(network);
  state.layout.for_each_weight(network, [&](size_t l, int row, int column, int i) {
    sums.layers[l].weights[row][column] = values[i];
  });
  state.layout.for_each_bias(
      network, [&](size_t l, int set, int row, int i) { sums.layers[l].biases[set][row] = values[i]; });
  name_layers(sums, arrays);
  return arrays;
}

void expect_same_errors(const EpochErrors& found, const EpochErrors& wanted) {
  EXPECT_EQ(found.tiles, wanted.tiles);
  for (int mip = 0; mip < container::kMaxMips; ++mip) {
    for (int o = 0; o < container::kMaxChannels; ++o) {
      const double length = std::sqrt(wanted.squares[mip][o]);
      EXPECT_NEAR(std::sqrt(found.squares[mip][o]), length, 0.002 * length + 0.002) << "mip " << mip;
    }
  }
}

void expect_same_ranges(const ActivationRanges& found, const ActivationRanges& wanted,
                        const NetworkLayout& layout) {
  for (size_t a = 0; a < wanted.low.size(); ++a) {
    if (layout.activation(static_cast<int>(a)) < 0) continue;
    EXPECT_NEAR(found.low[a], wanted.low[a], 0.004) << "activation " << a;
    EXPECT_NEAR(found.high[a], wanted.high[a], 0.004) << "activation " << a;
  }
}

// In float, and then with activations rounded if `also_rounded`.
void expect_cpu_gradients(Problem&& problem, const char* architecture, bool also_rounded = false) {
  SCOPED_TRACE(architecture);
  FloatNetwork& network = problem.parameters.network;
  for (FloatLayer& layer : network.layers) {
    for (int i = 0; i < layer.bias_sets * layer.rows; ++i)
      layer.biases[i / layer.rows][i % layer.rows] = centred_random(layer.first_output, i) / 2;
    for (int set = 0; layer.kind == container::LayerKind::hidden && set < layer.bias_sets; ++set)
      layer.biases[set][2] = 3 * kUnitCeiling;
  }
  const bool one_step = static_cast<size_t>(problem.schedule.tiles_per_step) == problem.set.tiles.size();
  const auto cpu = make_cpu_backend(problem.set, problem.parameters, problem.schedule, kNoiseSeed);
  GpuBackend card(test_card(architecture), problem.set, problem.parameters, problem.schedule, kNoiseSeed);
  const auto compare = [&](const Quantiser* quantiser) {
    const EpochPlan plan = still_epoch(quantiser != nullptr);
    expect_same_errors(card.run_epoch(plan, problem.weights, ignore_progress),
                       cpu->run_epoch(plan, problem.weights, ignore_progress));
    NamedArrays found = card_gradients(card.state(), network);
    for (const auto& [name, wanted] : cpu_gradients(problem, quantiser)) {
      // The card keeps only the last step's gradients of the network.
      if (!one_step && !name.ends_with("latents")) continue;
      // FP16 is good to 0.05%. The rest comes from the few units that it moves across their kink.
      EXPECT_LT(relative_difference(found[name], wanted), 0.02) << name;
    }
  };
  compare(nullptr);
  const ActivationRanges ranges = cpu->measure_ranges();
  expect_same_ranges(card.measure_ranges(), ranges, card.state().layout);
  if (!also_rounded) return;
  // Narrower than the activations, so that a pass which did not round them would be far off.
  ActivationRanges narrow = ranges;
  for (float& high : narrow.high) high /= 2;
  const Quantiser quantiser(network, narrow, problem.set.scaling);
  cpu->set_quantiser(quantiser);
  card.set_quantiser(quantiser);
  compare(&quantiser);
}

TEST(GpuGradients, MatchTheCpusWithPartialTiles) {
  expect_cpu_gradients({three_channels(37, 21), kSmallShape}, "sm_90", true);
}

TEST(GpuGradients, MatchInTheUniformFamilyAtWaveSize64) {
  expect_cpu_gradients({noise_channels(36, 20, 1), "uniform-s-f1c1"}, "gfx90a", true);
}

TEST(GpuGradients, MatchOverSeveralStepsAndTiers) {
  Problem problem(three_channels(88, 40), kSmallShape, false, 1);
  problem.schedule.tiles_per_step = 7;
  ASSERT_GT(problem.set.tiers.size(), 2U);
  expect_cpu_gradients(std::move(problem), "sm_90");
}

TEST(SlowGpuGradients, MatchWhenABlockTakesSeveralBatches) {
  expect_cpu_gradients({three_channels(200, 136), kSmallShape}, "sm_90");
}

TEST(SlowGpuGradients, MatchUnderTheLossBalancesHeaviestAndLightestWeights) {
  for (const float factor : {4096.0F, 1e-4F}) {
    Problem problem(three_channels(37, 21), kSmallShape);
    for (float& weight : problem.weights.outputs) weight *= factor;
    expect_cpu_gradients(std::move(problem), "sm_90");
  }
}

TEST(SlowGpuGradients, MatchAtTheDefaultShapeWithPerceptualLossAndHiddenTexels) {
  Material leaves = generate_material(Generated::leaves, 52, 44);
  leaves.discard_hidden = true;
  Problem problem(leaves, "cell-l-f8c4", true);
  ASSERT_FALSE(problem.set.colors.empty() || problem.set.normals.empty());
  expect_cpu_gradients(std::move(problem), "gfx942", true);
}

TEST(SlowGpuGradients, MatchAtTheLargestShapes) {
  expect_cpu_gradients({noise_channels(20, 36, 32), "cell-xl-f42c16"}, "gfx1201", true);
  expect_cpu_gradients({noise_channels(36, 20, 17), "uniform-l-f10c7"}, "sm_75");
}

TEST(SlowGpuGradients, MatchAtTheBestEffortsShapeAndAWidenedOne) {
  expect_cpu_gradients({noise_channels(20, 36, 10), "cell-deep-f8c4"}, "sm_90");
  expect_cpu_gradients({noise_channels(20, 36, 10), "cell-m-f2c2"}, "gfx942");
}

TEST(SlowGpuGradients, MatchOnTheOtherMatrixUnitsAndWithoutOne) {
  expect_cpu_gradients({noise_channels(36, 20, 5), "cell-m-f5c3"}, "gfx1100");
  expect_cpu_gradients({noise_channels(36, 20, 2), "cell-s-f3c1"}, "gfx1030");
  expect_cpu_gradients({noise_channels(36, 20, 9), "uniform-m-f4c3"}, "gfx906");
}

// A compilation for each shape is too slow for every build. GoogleTest's --gtest_also_run_disabled_tests runs
// it.
TEST(SlowGpuGradients, DISABLED_MatchAcrossTheLadder) {
  constexpr size_t kStride = 7;
  for (size_t i = 0; i < ladder().size(); i += kStride) {
    const char* shape = ladder()[i].name.c_str();
    const int outputs = 1 + static_cast<int>(mix(i) % container::kMaxChannels);
    SCOPED_TRACE(testing::Message() << shape << " with " << outputs << " outputs");
    expect_cpu_gradients({noise_channels(44, 36, outputs), shape},
                         emulator::kDistinctArchitectures[i % emulator::kDistinctArchitectures.size()], true);
  }
}

TEST(GpuGradients, ComeFromLaterMipsOfOnlyTheirShareOfEachStep) {
  Problem problem(three_channels(64, 48), kSmallShape);
  problem.set.tiles.resize(problem.set.tiers[0].tile_count);
  problem.set.tiers.resize(1);
  problem.schedule.tiles_per_step = 6;
  EpochPlan plan = still_epoch(false);
  plan.mip_share = 0.25F;
  GpuBackend card(test_card("sm_90"), problem.set, problem.parameters, problem.schedule, 0);
  const EpochErrors errors = card.run_epoch(plan, problem.weights, ignore_progress);
  EXPECT_EQ(std::vector(errors.tiles.begin(), errors.tiles.begin() + 4), (std::vector<size_t>{12, 4, 4, 0}));
  plan.index = 1;
  EXPECT_GT(
      std::abs(card.run_epoch(plan, problem.weights, ignore_progress).squares[2][0] / errors.squares[2][0] -
               1),
      0.05)
      << "another epoch takes other tiles";
}

}  // namespace
}  // namespace weft::encoder
