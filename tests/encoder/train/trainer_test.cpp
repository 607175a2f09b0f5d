#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <numeric>

#include "codes/description.h"
#include "encoder/cpu/cpu_pass.h"
#include "encoder/plan/planner.h"
#include "tests/support/encoding.h"
#include "tests/support/fused_targets.h"

namespace weft::encoder {
namespace {

using namespace test;

constexpr std::array kFamilies{"cell-s-f4c3", "uniform-m-f4c3"};

container::Model planned(const Material& material, const char* shape) {
  return plan_model(describe(material), find_shape(shape), 3);
}

// One pass over a material of two partial tiles, with the loss that its gradients belong to.
class OnePass {
 public:
  explicit OnePass(const char* shape)
      : plan_(planned(material_, shape)),
        set_(material_, plan_, false),
        network(plan_.shape, set_.outputs, 1),
        latents(initial_latents(set_, plan_.shape, 1)),
        result(network) {
    weights_.mips.fill(1);
    weights_.outputs = set_.loss_weights;
    result.tiles = tiles_;
    // Units firmly off, on or saturated, so that no nudge crosses a kink.
    for (FloatLayer& layer : network.layers) {
      if (layer.kind != container::LayerKind::hidden) continue;
      for (float& weight : layer.weights.values()) weight /= 4;
      for (size_t i = 0; i < layer.biases.values().size(); ++i)
        layer.biases.values()[i] = std::array{-3.0F, 0.5F, 0.5F, 3.0F}[i % 4] * kUnitCeiling;
    }
  }

  double loss() {
    std::vector<TierState> states;
    states.emplace_back(latents[0]).advance({}, 0, 0);
    Pass(network).train({set_, network, states, &weights_}, result);
    double squares = 0;
    for (const auto& tile : result.squared_errors) {
      for (const OutputValues& mip : tile)
        squares = std::accumulate(mip.begin(), mip.begin() + set_.outputs, squares);
    }
    return squares / 2;
  }

  double slope(float& parameter) {
    constexpr float kNudge = 0.05F;
    const float kept = parameter;
    parameter = kept + kNudge;
    const double above = loss();
    parameter = kept - kNudge;
    const double below = loss();
    parameter = kept;
    return (above - below) / (2 * kNudge);
  }

 private:
  Material material_ =
      with_mips({map_of("noise", {Role::data, Role::data}, noise_image(20, 12, 2, 1, SampleType::u16))});
  container::Model plan_;
  TrainingSet set_;
  LossWeights weights_;
  std::array<uint32_t, 2> tiles_{0, 1};

 public:
  FloatNetwork network;
  std::vector<TierLatents> latents;
  PassResult result;
};

TEST(Trainer, GradientsMatchFiniteDifferences) {
  for (const char* shape : {kFamilies[0], kFamilies[1], "cell-deep-f5c2", "uniform-l-f4c3"}) {
    SCOPED_TRACE(shape);
    OnePass pass(shape);
    LatentGrid& fine = pass.latents[0].fine;
    LatentGrid& coarse = pass.latents[0].coarse;
    // Away from the ends of their range, which clamp a nudge.
    fine.levels[fine.at(1, 2) + 3] = coarse.levels[coarse.at(1, 1) + 1] = 1.5F;
    pass.loss();
    const PassResult gradients = pass.result;
    const auto expect_close = [](double wanted, double got) {
      EXPECT_NE(got, 0);
      EXPECT_NEAR(got, wanted, 0.01 * std::abs(wanted) + 2e-3);
    };
    for (size_t l = 0; l < pass.network.layers.size(); ++l) {
      FloatLayer& layer = pass.network.layers[l];
      Matrix weights(layer.weights.rows(), layer.columns);
      Matrix biases(layer.bias_sets, layer.rows);
      const int matrix = std::min(5, layer.matrices - 1);
      gradients.add_gradients(pass.network, static_cast<int>(l), matrix, weights, biases);
      const int row = matrix * layer.rows + 1;
      const int set = std::min(5, layer.bias_sets - 1);
      expect_close(pass.slope(layer.weights[row][2]), weights[row][2]);
      expect_close(pass.slope(layer.biases[set][1]), biases[set][1]);
    }
    const TileRecords& records = gradients.record_gradients[0];
    expect_close(pass.slope(fine.levels[fine.at(1, 2) + 3]) * fine.tops[3] / 2,
                 records.fine[2 * TileRecords::kFineSide + 1][3]);
    expect_close(pass.slope(coarse.levels[coarse.at(1, 1) + 1]) * coarse.tops[1] / 2,
                 records.coarse[TileRecords::kCoarseSide + 1][1]);
  }
}

// One of each kind of gradient, and the first mip's error.
std::vector<double> summary(const OnePass& pass) {
  const PassResult& result = pass.result;
  std::vector<double> values{result.record_gradients[0].fine[6][0], result.record_gradients[0].coarse[4][0],
                             result.squared_errors[0][0][0]};
  for (int l = 0; l < std::ssize(pass.network.layers); ++l) {
    const FloatLayer& layer = pass.network.layers[l];
    Matrix weights(layer.weights.rows(), layer.columns);
    Matrix biases(layer.bias_sets, layer.rows);
    for (int matrix = 0; matrix < layer.matrices; ++matrix)
      result.add_gradients(pass.network, l, matrix, weights, biases);
    values.push_back(weights[std::min(5, layer.matrices - 1) * layer.rows + 1][2]);
    values.push_back(biases[std::min(5, layer.bias_sets - 1)][1]);
  }
  return values;
}

TEST(Trainer, ThinnedPassesAverageToAWholeOne) {
  for (const char* shape : kFamilies) {
    OnePass pass(shape);
    pass.loss();
    const std::vector<double> whole = summary(pass);
    for (const Thinning thinning : {Thinning{2, 1}, {4, 1}, {1, 2}, {2, 2}}) {
      std::vector<double> mean(whole.size());
      for (unsigned turn = 0; turn < 4; ++turn) {
        pass.result.positions = PositionSample(thinning, true, turn);
        EXPECT_EQ(pass.result.positions.count, 16 / thinning.first_mip + 5);
        pass.loss();
        const std::vector<double> part = summary(pass);
        for (size_t i = 0; i < mean.size(); ++i) mean[i] += part[i] / 4;
      }
      for (size_t i = 0; i < mean.size(); ++i)
        EXPECT_NEAR(mean[i], whole[i], 1e-4 * std::abs(whole[i])) << shape << " " << i;
    }
  }
}

TEST(Trainer, GivesTheSameBytesAtAnyThreadCountAndVectorWidth) {
  const Material material = generate_material(Generated::stones, 88, 56);
  for (const char* shape : {kFamilies[0], kFamilies[1], "tiled-s"}) {
    EncodeOptions options = quick(8, shape);
    if (!fixes_size(options)) {
      options.bpp = 24;
      options.fit.epochs = 20;  // The fewest that a search follows.
    }
    std::vector<uint8_t> first;
    for_each_fused_target([&] {
      for (const int threads : {1, 2, 7, 1, 2, 7}) {
        const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, threads);
        const Encoded encoded = tbb::task_arena(threads).execute([&] { return encode(material, options); });
        if (first.empty()) first = encoded.file;
        EXPECT_TRUE(encoded.file == first) << shape << " on " << threads << " threads";
      }
    });
    options.fit.seed = 1;
    EXPECT_FALSE(encode(material, options).file == first);
  }
}

TEST(Trainer, OnlyTheCpuShortensACostlyRun) {
  const auto epochs = [](Processor processor, size_t tiles, int fine_bytes) {
    return Schedule(Effort::standard, tiles, processor, fine_bytes).epochs;
  };
  EXPECT_EQ(epochs(Processor::cpu, 4096, 8), 80);
  EXPECT_EQ(epochs(Processor::cpu, 1 << 20, 32), 80);
  EXPECT_EQ(epochs(Processor::cpu, 4096, 6), 104);
  EXPECT_EQ(epochs(Processor::cpu, 1 << 20, 4), 128);
  EXPECT_EQ(epochs(Processor::cpu, 2048, 32), 128);
  EXPECT_EQ(epochs(Processor::gpu, 4096, 8), 128);
}

TEST(Trainer, EvenAShortRunFreezesItsWeightsInStagesWithTheOutputLayerFirst) {
  Schedule schedule(Effort::standard, 1000);
  for (schedule.epochs = 3; schedule.epochs <= 130; ++schedule.epochs) {
    std::array<int, 3> stages{};
    for (int epoch = 0; epoch < schedule.epochs; ++epoch) {
      const std::array<float, 3> distances = schedule.epoch(epoch).weight_freeze_distance;
      for (size_t kind = 0; kind < stages.size(); ++kind)
        stages[kind] += distances[kind] > 0 && distances[kind] < 1;
      EXPECT_EQ(distances[static_cast<int>(container::LayerKind::output)], std::ranges::max(distances));
    }
    EXPECT_GT(std::ranges::min(stages), 0) << schedule.epochs << " epochs";
  }
}

TEST(Trainer, RoundingToIntegersCostsAnAtlasLittle) {
  const Material material = generate_material(Generated::atlas, 128, 128);
  const container::Model plan = planned(material, kFamilies[0]);
  const TrainingSet set(material, plan, false);
  const auto error = [&](bool rounds) {
    Schedule schedule = schedule_for(plan, {.epochs = 200});
    schedule.rounds_weights = rounds;
    return train(set, plan.shape, schedule, {}, [](double) {}).last_epoch_error;
  };
  EXPECT_LT(10 * std::log10(error(true) / error(false)), 0.2);
}

TEST(Trainer, TheWrittenIntegersDecodeAsTheyTrained) {
  const Material material = generate_material(Generated::atlas, 64, 64);
  for (const char* shape : kFamilies) {
    const container::Model plan = planned(material, shape);
    const FitSettings settings{.epochs = 60};
    const double trained =
        train(TrainingSet(material, plan, false), plan.shape, schedule_for(plan, settings), {}, [](double) {
        }).last_epoch_error;
    EXPECT_NEAR(fit(material, plan, settings, [](double) {}).quality.psnr, -10 * std::log10(trained), 0.3)
        << shape;
  }
}

// The CPU back end, but that its loss is not a number while the rate is above `stable_scale`.
BackendFactory unstable_above(float stable_scale, int& attempts) {
  struct Diverging : Backend {
    EpochErrors run_epoch(const EpochPlan& /*plan*/, const LossWeights& /*weights*/,
                          const ProgressCallback& /*progress*/) override {
      EpochErrors errors;
      errors.squares[1][0] = std::nan("");
      return errors;
    }
    ActivationRanges measure_ranges() override { return ActivationRanges(0); }
    void set_quantiser(const Quantiser& /*quantiser*/) override {}
    void download() override {}
  };
  return [stable_scale, &attempts](const TrainingSet& set, Parameters& parameters, const Schedule& schedule,
                                   uint32_t seed) {
    ++attempts;
    return schedule.rate_scale > stable_scale ? std::make_unique<Diverging>()
                                              : make_cpu_backend(set, parameters, schedule, seed);
  };
}

TEST(Trainer, ALossThatIsNotFiniteRetriesOnceAtALowerRate) {
  const Material material = generate_material(Generated::stones, 32, 32);
  const container::Model plan = planned(material, kFamilies[0]);
  const TrainingSet set(material, plan, false);
  int attempts = 0;
  const auto run = [&](float stable_scale) {
    attempts = 0;
    return train(
        set, plan.shape, schedule_for(plan, {.epochs = 10}), {}, [](double) {},
        unstable_above(stable_scale, attempts));
  };
  EXPECT_FALSE(run(1).retried);
  EXPECT_TRUE(run(0.5F).retried);
  EXPECT_EQ(attempts, 2);
  EXPECT_TRUE(fails_with([&] { return run(0); }, {"finite", "lower rate"}));
  EXPECT_EQ(attempts, 2);
}

TEST(Trainer, ATilingMaterialsLastRecordsAreItsFirst) {
  Material material = generate_material(Generated::stones, 64, 32);
  material.wrap = {Wrap::repeat, Wrap::clamp};
  const Encoded encoded = encode(material, quick(5, kFamilies[0]));
  const DecodedFile file(encoded.file);
  const container::Tier& tier = file.model().tiers[0];
  const container::GridLayout grid = container::tier_layout(file.model(), tier).fine;
  const auto record = [&](int x, int y) {
    return container::load<uint32_t>(&tier.data[4 * (y * grid.width + x)]);
  };
  for (int y = 0; y < grid.height; ++y) EXPECT_EQ(record(grid.width - 1, y), record(0, y));
  EXPECT_NE(record(3, grid.height - 1), record(3, 0));
}

}  // namespace
}  // namespace weft::encoder
