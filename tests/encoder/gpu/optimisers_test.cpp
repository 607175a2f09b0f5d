// The CPU's optimisers are given the card's own gradients, so that only their arithmetic is compared.
#include "encoder/cpu/cpu_latents.h"
#include "encoder/gpu/kernel_source.h"
#include "encoder/math/random.h"
#include "encoder/train/weight_optimiser.h"
#include "tests/encoder/gpu/problem.h"

namespace weft::encoder {
namespace {

using namespace test;

std::vector<float> flat_parameters(const NetworkLayout& layout, const FloatNetwork& network) {
  std::vector<float> values(layout.parameter_count());
  layout.for_each_weight(network, [&](size_t l, int row, int column, int i) {
    values[i] = network.layers[l].weights[row][column];
  });
  layout.for_each_bias(
      network, [&](size_t l, int set, int row, int i) { values[i] = network.layers[l].biases[set][row]; });
  return values;
}

void step_on_the_cpu(const DeviceState& state, const FloatNetwork& network,
                     std::vector<WeightOptimiser>& optimisers, int step, float rate) {
  for (WeightOptimiser& optimiser : optimisers) optimiser.refresh_bases(step);
  const std::vector<float> gradients = state.arrays.read(state.buffers.gradients);
  state.layout.for_each_weight(network, [&](size_t l, int row, int column, int i) {
    optimisers[l].gradient[row][column] = gradients[i];
  });
  state.layout.for_each_bias(network, [&](size_t l, int set, int row, int i) {
    optimisers[l].bias_gradient[set][row] = gradients[i];
  });
  for (size_t l = 0; l < optimisers.size(); ++l) {
    for (int matrix = 0; matrix < network.layers[l].matrices; ++matrix)
      optimisers[l].update(matrix, step, rate);
  }
}

constexpr int kFreezingStep = 23;  // After four refreshes of the bases.

void expect_cpu_weights(Problem&& problem, const char* architecture, int steps) {
  FloatNetwork network = problem.parameters.network;
  std::vector<WeightOptimiser> optimisers(network.layers.begin(), network.layers.end());
  GpuBackend card(test_card(architecture), problem.set, problem.parameters, problem.schedule, 0);
  const NetworkLayout& layout = card.state().layout;
  const std::vector<float> start = flat_parameters(layout, network);
  std::optional<Quantiser> quantiser;
  for (int step = 1; step <= steps; ++step) {
    EpochPlan plan = problem.schedule.epoch(step - 1);
    if (step == kFreezingStep)
      card.set_quantiser(quantiser.emplace(network, card.measure_ranges(), problem.set.scaling));
    plan.rounds = quantiser.has_value();
    plan.weight_freeze_distance = {0.1F, 0.2F, 0.05F};
    for (size_t l = 0; quantiser && l < optimisers.size(); ++l)
      optimisers[l].freeze(quantiser->layers[l],
                           plan.weight_freeze_distance[static_cast<int>(network.layers[l].kind)]);
    static_cast<void>(card.run_epoch(plan, problem.weights, ignore_progress));
    step_on_the_cpu(card.state(), network, optimisers, step, plan_steps(plan, 1, 1, step - 1)[0].weight_rate);
  }
  card.download();
  std::vector<float> found = flat_parameters(layout, problem.parameters.network);
  std::vector<float> wanted = flat_parameters(layout, network);
  for (std::vector<float>* moved : {&found, &wanted})
    std::ranges::transform(*moved, start, moved->begin(), std::minus());
  EXPECT_LT(relative_difference(found, wanted), 0.05);
}

TEST(GpuOptimisers, WeightsMoveAndFreezeAsTheCpusDo) {
  expect_cpu_weights({three_channels(24, 16), kSmallShape}, "sm_90", kFreezingStep + 1);
}

TEST(SlowGpuOptimisers, WeightsMoveAsTheCpusDoInBasesWiderThanABlock) {
  expect_cpu_weights({noise_channels(16, 16, 32), "cell-xl-f42c16"}, "gfx1201", 2);
}

// The basis of synthesis's inputs, after one refinement from the identity.
Matrix refined_on_card(const Matrix& scatter) {
  Problem problem(three_channels(16, 16), kSmallShape);
  const auto device = test_device("sm_90");
  DeviceState state(*device, problem.set, problem.parameters, 1);
  const int first = state.layout.layers[0].input_basis;
  weft_train::Step step{};
  step.refreshes_bases = 1;
  state.arrays.upload(state.buffers.steps, {&step, 1});
  state.arrays.upload(state.buffers.bases, scatter.values(), first + 2 * scatter.values().size());
  device->launch(device->compile(kernel_source(state.layout)), "sum_gradients", {1, weft_train::kThreads},
                 state.buffers, 0);
  Matrix basis = scatter;
  std::copy_n(state.arrays.read(state.buffers.bases).begin() + first, basis.values().size(), basis[0]);
  return basis;
}

TEST(GpuOptimisers, BasesAreTheCpusAndStayOrthonormalWhateverTheRank) {
  constexpr int kSide = 32;
  for (const int rank : {1, 11, 4 * kSide}) {
    SCOPED_TRACE(rank);
    Matrix samples(rank, kSide);
    for (int i = 0; i < rank * kSide; ++i) samples.values()[i] = centred_random(rank, i);
    Matrix scatter(kSide, kSide);
    add_scatter(samples.from(), rank, scatter);
    Matrix wanted = Matrix::identity(kSide);
    refine_eigenvectors(scatter, wanted);
    const Matrix found = refined_on_card(scatter);
    // Rounding decides the directions that the scatter lacks.
    const size_t decided = std::min(rank, kSide) * kSide;
    EXPECT_LT(relative_difference({found[0], decided}, {wanted[0], decided}), 1e-4);
    Matrix products(kSide, kSide);
    add_scatter(found.from(), kSide, products);
    EXPECT_LT(relative_difference(products.values(), Matrix::identity(kSide).values()), 1e-5);
  }
}

void give_gradients(const DeviceState& state, const TrainingSet& set, std::vector<TierState>& states) {
  const std::vector<float> fine = state.arrays.read(state.buffers.fine_gradients);
  const std::vector<float> coarse = state.arrays.read(state.buffers.coarse_gradients);
  TileRecords records(state.layout.shape);
  for (size_t t = 0; t < set.tiles.size(); ++t) {
    for (const auto& [from, to] : {std::pair{&fine, &records.fine}, {&coarse, &records.coarse}}) {
      std::copy_n(&(*from)[t * to->values().size()], to->values().size(), (*to)[0]);
    }
    records.add_to_gradients(states[set.tiles[t].tier], set.tiles[t]);
  }
}

void expect_cpu_latents(int width, int height, std::array<Wrap, 2> wrap) {
  SCOPED_TRACE(testing::Message() << width << "x" << height);
  Material material = three_channels(width, height);
  material.wrap = wrap;
  Problem problem(material, kSmallShape, false, 2);
  std::vector<TierLatents> wanted = problem.parameters.latents;
  std::vector<TierState> states(wanted.begin(), wanted.end());
  GpuBackend card(test_card("sm_90"), problem.set, problem.parameters, problem.schedule, 0);
  for (int epoch = 0; epoch < 4; ++epoch) {
    EpochPlan plan = problem.schedule.epoch(epoch);
    plan.mip_share = 1;
    plan.fine.freeze_distance = plan.coarse.freeze_distance = epoch == 2 ? 0.2F : 0;
    static_cast<void>(card.run_epoch(plan, problem.weights, ignore_progress));
    for (TierState& tier : states) tier.advance(plan, 0, 0);
    give_gradients(card.state(), problem.set, states);
  }
  card.download();
  for (size_t t = 0; t < wanted.size(); ++t) {
    EXPECT_LT(relative_difference(problem.parameters.latents[t].fine.levels, wanted[t].fine.levels), 1e-4);
    EXPECT_LT(relative_difference(problem.parameters.latents[t].coarse.levels, wanted[t].coarse.levels),
              1e-4);
  }
}

TEST(GpuOptimisers, LatentsMoveAndFreezeAsTheCpusDoAlsoAcrossTiedEdges) {
  expect_cpu_latents(32, 24, {Wrap::repeat, Wrap::repeat});
  expect_cpu_latents(37, 20, {Wrap::clamp, Wrap::repeat});
}

}  // namespace
}  // namespace weft::encoder
