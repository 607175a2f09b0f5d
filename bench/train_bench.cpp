// Trains a material at 5 bpp with no rounding of weights or activations, and reports what it reaches in
// float.
#include <fmt/core.h>

#include "bench/program.h"
#include "bench/training_start.h"

namespace weft::bench {
namespace {

void run(const std::vector<std::string>& arguments) {
  const Material material = load_first_material(arguments[0]);
  const TrainingStart start(material);
  encoder::Schedule schedule = encoder::schedule_for(start.even_plan, {});
  schedule.rounds_weights = false;
  schedule.search.clear();
  const encoder::Trained trained =
      encoder::train(start.set, start.plan.shape, schedule, {{}, 0, start.rate}, [](double) {});
  fmt::print("{{\"float_error\": {:.6e}}}\n", trained.last_epoch_error * start.plan.outputs());
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) {
  return weft::bench::run_program(argc, argv, 1, "SOURCE", weft::bench::run);
}
