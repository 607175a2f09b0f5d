#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <set>

#include "codes/description.h"
#include "encoder/cpu/loss_model.h"
#include "encoder/cpu/search_windows.h"
#include "encoder/plan/plan_menu.h"
#include "tests/support/encoding.h"

namespace weft::encoder {
namespace {

using namespace test;

container::Model tiled_plan(const Material& material, const char* shape) {
  const PlanMenu menu(describe(material), {.shape = find_shape(shape)});
  return menu.plan(menu.within(200'000));
}

// The loss is exactly quadratic in one bias of synthesis while no unit crosses a kink.
void expect_model_of_loss(const char* shape) {
  SCOPED_TRACE(shape);
  constexpr int kPosition = 17;
  const Material material = with_mips(
      {map_of("noise", {Role::data, Role::data, Role::data}, noise_image(16, 16, 3, 1, SampleType::u16))});
  const container::Model plan = tiled_plan(material, shape);
  TrainingSet set(material, plan, false);
  // No code is at the end of its range, where overshooting is free.
  set.scaling.min_code.fill(-1);
  set.scaling.max_code.fill(-1);
  FloatNetwork network(plan.shape, set.outputs, 1);
  for (FloatLayer& layer : network.layers) {
    if (layer.kind != container::LayerKind::hidden) continue;
    for (float& weight : layer.weights.values()) weight /= 8;
    for (int i = 0; i < layer.rows; ++i) layer.biases[0][i] = std::array{-3.0F, 0.5F, 0.5F, 3.0F}[i % 4];
  }
  std::vector<TierLatents> latents = initial_latents(set, plan.shape, 1);
  std::vector<TierState> states;
  states.emplace_back(latents[0]).advance({}, 0, 0);
  LossWeights weights{{}, set.loss_weights};
  weights.mips.fill(1);
  const PassContext context{set, network, states, &weights};
  const std::array<uint32_t, 1> tiles{0};
  const std::vector<int> fields = fields_by_tile(set, latents);
  LossModel model(context, fields, 3, 1);
  model.fit(tiles);

  const int features = plan.shape.synthesis;
  const auto over_cells = [&](const auto& values, int count, int index) {
    double sum = 0;
    for (int cell = 0; cell < kTileCells; ++cell)
      sum += values(cell)[(kPosition / kGroupPositions * count + index) * kGroupPositions +
                          kPosition % kGroupPositions];
    return sum;
  };
  const auto slope = [&](int feature) {
    return over_cells([&](int cell) { return model.slopes(cell); }, features, feature);
  };
  const auto trainers_slope = [&](int feature) {
    PassResult result(network);
    result.tiles = tiles;
    Pass(network).train(context, result);
    return result.bias_gradients[0][kPosition][feature];
  };
  constexpr float kNudge = 0.25F;
  for (const auto& [a, b] : {std::pair{0, 0}, {1, 6}, {features - 1, 2}}) {
    const float before = trainers_slope(a);
    EXPECT_NEAR(slope(a), before, 1e-3 * std::abs(before));
    float& bias = network.layers[0].biases[kPosition][b];
    bias += kNudge;
    const float wanted = (trainers_slope(a) - before) / kNudge;
    bias -= kNudge;
    EXPECT_NEAR(over_cells([&](int cell) { return model.curvatures(cell); }, feature_pairs(features),
                           pair_index(a, b)),
                wanted, 0.01 * std::abs(wanted));
  }
}

TEST(LevelSearch, ItsModelHasTheLossesSlopesAndCurvatures) {
  for (const char* shape : {"tiled-m", "tiled-l", "tiled-deep", "tiled-xl"}) expect_model_of_loss(shape);
}

// On a card's schedule, and with the shape and epochs given, two efforts differ only in the search.
MipQuality reached(const Material& material, bool searches) {
  EncodeOptions options = quick(150, "tiled-s");
  options.bpp = 8;
  options.fit.effort = searches ? Effort::best : Effort::standard;
  options.fit.device.processor = Processor::gpu;
  return encode(material, options).quality;
}

TEST(SlowLevelSearch, GainsOnAMaterialWithNoMask) {
  Material material = generate_material(Generated::stones, 192, 192);
  material.maps.resize(3);
  EXPECT_GT(reached(material, true).psnr, reached(material, false).psnr + 0.1);
}

TEST(SlowLevelSearch, SparesEveryMapOfACutOut) {
  const Material material = generate_material(Generated::leaves, 192, 192);
  const MipQuality plain = reached(material, false);
  const MipQuality searched = reached(material, true);
  EXPECT_GT(searched.psnr, plain.psnr);
  for (size_t m = 0; m < material.maps.size(); ++m)
    EXPECT_GT(searched.map_psnr[m], plain.map_psnr[m] - 0.3) << material.maps[m].name;
}

TEST(SlowLevelSearch, AThinnedAndSearchedRunGivesTheSameBytesAtAnyThreadCount) {
  const Material material = generate_material(Generated::atlas, 272, 256);
  const auto bytes = [&](int threads) {
    const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, threads);
    return tbb::task_arena(threads).execute([&] { return encode(material, quick(20, "tiled-s")).file; });
  };
  EXPECT_TRUE(bytes(1) == bytes(5));
}

TEST(LevelSearch, WindowsShareNoTileAndThreeRoundsReachEveryRecord) {
  for (const auto& [width, height] : {std::pair{256, 128}, {20, 64}, {328, 24}}) {
    SCOPED_TRACE(testing::Message() << width << "x" << height);
    const Material material = with_mips({map_of("noise", {Role::data}, noise_image(width, height, 1, 1))});
    const TrainingSet set(material, tiled_plan(material, "tiled-s"), false);
    std::set<std::pair<int, int>> reached;
    for (int round = 0; round < 3; ++round) {
      std::multiset<std::pair<int, int>> tiles;
      for (const Window& window : cut_windows(set, round)) {
        if (window.tier != 0) continue;
        for (const int y : window.down.tiles) {
          for (const int x : window.across.tiles) tiles.insert({x, y});
        }
        for (int j = 1; j < window.down.cells.count; ++j) {
          for (int i = 1; i < window.across.cells.count; ++i) {
            EXPECT_EQ((window.across.cells[i - 1].in_tier + 1) % (width / 4), window.across.cells[i].in_tier);
            reached.insert({window.across.cells[i].in_tier, window.down.cells[j].in_tier});
          }
        }
      }
      EXPECT_EQ(tiles.size(), set.tiers[0].tile_count);
      EXPECT_EQ(std::set(tiles.begin(), tiles.end()).size(), tiles.size());
    }
    EXPECT_EQ(std::ssize(reached), width / 4 * (height / 4));
  }
}

}  // namespace
}  // namespace weft::encoder
