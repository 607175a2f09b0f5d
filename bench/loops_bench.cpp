// The share of the core's peak rate of multiply-adds that each of the trainer's hot loops reaches, with its
// operands in the cache. The sizes are those of a tiled shape with 9 channels and 10 planes.
#include <fmt/core.h>

#include <functional>
#include <stdexcept>

#include "bench/program.h"
#include "encoder/cpu/search_kernels.h"
#include "encoder/math/matrix.h"
#include "encoder/plan/ladder.h"

namespace weft::bench {
namespace {

using namespace encoder;

constexpr int kOutputs = 9;
constexpr int kPlanes = 10;

// The loop takes turns with one that has nothing to wait for, since a shared machine's speed drifts.
void report(const char* name, double multiply_adds, const std::function<void()>& loop) {
  constexpr int kRounds = 200;
  const int repeats = static_cast<int>(2e7 / multiply_adds) + 1;
  double rate = 0;
  double peak = 0;
  for (int round = 0; round < kRounds; ++round) {
    float sink = 0.5F;
    double spun = 0;
    const double seconds = best_seconds(1, [&] { spun = kernels().spin(200'000, &sink); });
    peak = std::max(peak, spun / seconds);
    rate = std::max(rate, repeats * multiply_adds / best_seconds(1, [&] {
                            for (int i = 0; i < repeats; ++i) loop();
                          }));
  }
  fmt::print("| {} | {:.1f} | {:.0f}% |\n", name, rate / 1e9, 100 * rate / peak);
}

void run(const std::vector<std::string>& arguments) {
  const NamedShape* named = find_shape(arguments[0]);
  if (named == nullptr || !named->shape.tiled)
    throw std::runtime_error(arguments[0] + " is not a tiled shape");
  const container::Shape shape = named->shape.with_planes(kPlanes);
  const int features = shape.synthesis;
  const int columns = padded(container::kCorners * shape.fine.fields());
  const int units = shape.hidden[0];
  const int activations = padded(shape.features()) + units;
  constexpr int kRoom = 512;
  Matrix weights(kRoom, kRoom);
  Matrix in(kRoom * container::kPositions, kPassCells);
  Matrix out = in;
  fmt::print("| Loop, on {} | Billion multiply-adds a second | Share of the peak |\n|---|---|---|\n",
             kernel_target_name());

  const auto layer = [&](const char* name, int rows, int depth, const float* gates = nullptr) {
    const LayerProduct product{rows,  depth, {weights[0], padded(depth), 1}, in[0], out[0], nullptr, false,
                               false, gates};
    report(name, rows * depth * kPassCells, [&] { pass_kernels().apply(product); });
  };
  layer("Synthesis", features, columns);
  layer("Hidden layer", units, shape.features());
  layer("Output layer", kOutputs, activations);
  layer("Back through the output layer", units, kOutputs, in[kRoom]);
  layer("Back through the hidden layer", features, units);
  const auto product = [&](const char* name, int rows, int depth) {
    const Rows<float> sums{out[0], columns};
    report(name, rows * columns * depth, [&] {
      kernels().multiply({rows, columns, depth, in.from(), {weights[0], columns}, sums, sums});
    });
  };
  product("Back through synthesis, at one position", kPassCells, features);
  product("Synthesis's gradient", features, kPassCells);
  constexpr int kSampled = 4;
  const Rows<const float> slots{in[0], (activations | 1) * kPassCells};
  report("The output layer's gradient", kOutputs * activations * kSampled * kPassCells, [&] {
    pass_kernels().sum_gradient({kOutputs, activations, kSampled, slots, slots, weights.from(), out[0]});
  });

  constexpr int kGroups = 3;
  const int steps = container::kCorners * kGroups * kGroupPositions * features;
  RecordCells cells{{}, {}, kGroups};
  for (int corner = 0; corner < container::kCorners; ++corner) {
    cells.slopes[corner] = in[0] + corner * steps / container::kCorners;
    cells.curvatures[corner] = in[kRoom] + corner * kGroups * kGroupPositions * feature_pairs(features);
  }
  const SearchKernels& search = search_kernels(features);
  report("The search's slope", steps, [&] { search.slope(cells, weights[0]); });
  report("The search's curvature", steps * (features + 1),
         [&] { search.curvature(cells, weights[0], out[0]); });
}

}  // namespace
}  // namespace weft::bench

int main(int argc, char** argv) { return weft::bench::run_program(argc, argv, 1, "SHAPE", weft::bench::run); }
