// Trains a material at 5 bpp with no rounding of weights or activations, and reports what it reaches
// in float and how much of the processor's peak the training used.
#include <fmt/core.h>
#include <tbb/task_arena.h>

#include <cmath>

#include "bench/program.h"
#include "bench/training_start.h"
#include "encoder/plan/tiled_planner.h"

namespace weft::bench {
namespace {

// Those of the forward pass and the two backward ones, without padding, absent planes or the optimisers' own.
double useful_multiply_adds(const container::Model& plan, const container::Shape& shape,
                            const encoder::Schedule& schedule) {
  const double synthesis =
      shape.synthesis * container::kCorners * shape.fine[0].slots * encoder::mean_planes(plan);
  const double all = shape.with_planes(0).multiply_adds(plan.outputs()) + synthesis;
  double per_cell = 0;
  for (int index = 0; index < schedule.epochs; ++index) {
    const encoder::EpochPlan epoch = schedule.epoch(index);
    const double positions = 16.0 / epoch.thinning.first_mip + 5 * epoch.mip_share;
    per_cell += positions * (2 * all + synthesis + (all - synthesis) / epoch.thinning.shared_layers);
  }
  return per_cell * static_cast<double>(encoder::TrainingSet::tile_count(plan) * encoder::kTileCells);
}

void run(const std::vector<std::string>& arguments) {
  const Material material = load_first_material(arguments[0]);
  const TrainingStart start(material);
  const container::Model& plan = start.plan;
  encoder::Schedule schedule = encoder::schedule_for(start.even_plan, {});
  schedule.rounds_weights = false;

  double error = 0;
  const double seconds = best_seconds(1, [&] {
    error =
        encoder::train(start.set, plan.shape, schedule, {{}, 0, start.rate}, [](double) {}).last_epoch_error;
  });
  float sink = 0.5F;
  double spun = 0;
  const double peak_seconds = best_seconds(5, [&] { spun = encoder::kernels().spin(10'000'000, &sink); });
  const double rate = useful_multiply_adds(start.even_plan, plan.shape, schedule) / seconds /
                      tbb::this_task_arena::max_concurrency();
  fmt::print(
      R"({{"target": "{}", "float_error": {:.6e}, "giga_multiply_adds_per_core": {:.1f}, "share_of_fma_peak": {:.2f}}})"
      "\n",
      encoder::kernel_target_name(), error * plan.outputs(), rate / 1e9, rate * peak_seconds / spun);
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  return weft::bench::run_program(argc, argv, 1, "SOURCE", weft::bench::run);
}
