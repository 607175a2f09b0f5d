// A tiled shape on both back ends. The CPU keeps only the planes that tiles hold, and a card masks the
// others.
#include "encoder/math/random.h"
#include "tests/encoder/gpu/problem.h"

namespace weft::encoder {
namespace {

using namespace test;

constexpr int kPlanes = 5;

// Its left part is a plateau, at the end of one channel's range and in the middle of the others'.
Material partly_flat() {
  std::vector<Map> maps = three_channels(70, 40).maps;
  maps[0].levels.resize(1);
  for (int i = 0; i < 3 * 28 * 40; ++i)
    maps[0].levels[0].set(i / 3 % 28, i / 3 / 28, i % 3, i % 3 == 0 ? 0 : 0.3F);
  return with_mips(maps);
}

void deal_classes(const TrainingSet& set, uint32_t key, Parameters& parameters) {
  for (size_t t = 0; t < set.tiers.size(); ++t) {
    TierClasses& classes = parameters.latents[t].fine.classes;
    classes = {{0, 1, 3, kPlanes}, std::vector<uint8_t>(set.tiers[t].tile_count)};
    for (uint8_t& index : classes.of_tiles) index = static_cast<uint8_t>(mix(++key) % 4);
  }
}

std::vector<float> held_levels(const LatentGrid& grid) {
  std::vector<float> levels;
  for (size_t tile = 0; tile < grid.classes.of_tiles.size(); ++tile) {
    for (int record = 0; record < kTileCells; ++record) {
      const int held = grid.stores(tile, record) ? grid.classes.planes_of(tile) * grid.grid[0].slots : 0;
      std::copy_n(&grid.levels[grid.in_tile(tile, record)], held, std::back_inserter(levels));
    }
  }
  return levels;
}

TEST(GpuClasses, ErrorsAndLatentsFollowTheCpusAcrossAChangeOfClasses) {
  const Material material = partly_flat();
  const PlanMenu menu(describe(material), {.shape = find_shape("tiled-s")});
  container::Model plan = menu.plan(menu.within(14'000));
  plan.shape = plan.shape.with_planes(kPlanes);
  const TrainingSet set(material, plan, false);
  PositionImportance room;
  ASSERT_EQ(set.importance(0, 0, room)[0], kOnPlateau);
  Schedule schedule(Effort::standard, set.tiles.size(), Processor::gpu);
  LossWeights weights{{}, set.loss_weights};
  weights.mips.fill(1);
  Parameters on_cpu{FloatNetwork(plan.shape, set.outputs, 1), initial_latents(set, plan.shape, 1)};
  deal_classes(set, 0, on_cpu);
  Parameters on_card = on_cpu;
  const std::vector<float> start = held_levels(on_cpu.latents[0].fine);
  const std::unique_ptr<Backend> cpu = make_cpu_backend(set, on_cpu, schedule, 0);
  GpuBackend card(test_card("sm_90"), set, on_card, schedule, 0);

  const auto run = [&](float latent_rate) {
    EpochPlan epoch;
    epoch.fine.adam = {latent_rate, 0.5F, 0.5F};
    epoch.measures_tiles = true;
    epoch.speck_weight = 4;
    EXPECT_LT(relative_difference(card.run_epoch(epoch, weights, ignore_progress).of_tiles,
                                  cpu->run_epoch(epoch, weights, ignore_progress).of_tiles),
              0.002);
  };
  for (const float rate : {0.0F, 0.5F, 0.5F}) run(rate);
  cpu->download();
  EXPECT_GT(relative_difference(held_levels(on_cpu.latents[0].fine), start), 0.1);
  for (Parameters* parameters : {&on_cpu, &on_card}) deal_classes(set, 99, *parameters);
  cpu->upload_classes();
  card.upload_classes();
  run(0);
  cpu->download();
  card.download();
  EXPECT_LT(relative_difference(held_levels(on_card.latents[0].fine), held_levels(on_cpu.latents[0].fine)),
            0.02);
}

}  // namespace
}  // namespace weft::encoder
