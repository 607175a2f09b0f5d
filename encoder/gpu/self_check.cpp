#include "encoder/gpu/self_check.h"

#include <fmt/core.h>

#include <cmath>

#include "codes/description.h"
#include "encoder/gpu/kernel_source.h"
#include "encoder/math/random.h"
#include "encoder/plan/planner.h"
#include "formats/container/crc32c.h"
#include "material/mips.h"

namespace weft::encoder {
namespace {

constexpr int kCheckedOutputs = 3;

const NamedShape* checked_shape() { return find_shape("cell-xs-f2c1"); }

// Ramps with noise on them. Its size leaves partial tiles.
Material checked_material() {
  Material material;
  material.width = 40;
  material.height = 24;
  Map& map = material.maps.emplace_back();
  map.name = "check";
  map.channels.resize(kCheckedOutputs);
  Image& image = map.levels.emplace_back(material.width, material.height, kCheckedOutputs, SampleType::u8);
  for (int i = 0; i < material.width * material.height * kCheckedOutputs; ++i) {
    const int x = i / kCheckedOutputs % material.width;
    const int y = i / kCheckedOutputs / material.width;
    const int channel = i % kCheckedOutputs;
    image.set(x, y, channel,
              static_cast<float>((x + channel * y) % 23) / 32 + centred_random(0, i) / 4 + 0.15F);
  }
  build_mips(material);
  return material;
}

// What a back end made of the material.
struct Outcome {
  std::vector<float> errors;
  std::vector<float> ranges;
  std::vector<std::vector<float>> moves;  // Of each grid's latents, and each layer's weights.
};

std::vector<float> moves_of(std::span<const float> before, std::span<const float> after) {
  std::vector<float> moves(before.size());
  for (size_t i = 0; i < moves.size(); ++i) moves[i] = after[i] - before[i];
  return moves;
}

// Each epoch is one step with all mips, so that the back ends' orders of tiles do not matter.
Outcome short_run(const TrainingSet& set, const Parameters& start, const BackendFactory& make_backend) {
  Parameters parameters = start;
  const Schedule schedule(Effort::standard, set.tiles.size());
  std::optional<Quantiser> quantiser;
  const std::unique_ptr<Backend> backend = make_backend(set, parameters, schedule, 0);
  LossWeights weights{{}, set.loss_weights};
  weights.mips.fill(1);
  Outcome outcome;
  const auto run_epoch = [&](int index) {
    EpochPlan plan = schedule.epoch(index);
    plan.mip_share = 1;
    plan.thinning = {};
    plan.rounds = quantiser.has_value();
    plan.weight_freeze_distance.fill(0.25F);
    for (const auto& mip : backend->run_epoch(plan, weights, [](double) {}).squares)
      outcome.errors.insert(outcome.errors.end(), mip.begin(), mip.begin() + set.outputs);
  };
  run_epoch(0);
  run_epoch(1);
  backend->download();
  outcome.moves = {moves_of(start.latents[0].fine.levels, parameters.latents[0].fine.levels),
                   moves_of(start.latents[0].coarse.levels, parameters.latents[0].coarse.levels)};
  const ActivationRanges ranges = backend->measure_ranges();
  outcome.ranges.assign(ranges.high.begin(), ranges.high.begin() + start.network.shape.features());
  for (size_t l = 0; l < start.network.layers.size(); ++l) {
    outcome.moves.push_back(
        moves_of(start.network.layers[l].weights.values(), parameters.network.layers[l].weights.values()));
  }
  const auto finite = [](const std::vector<float>& values) {
    return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
  };
  if (!finite(outcome.errors) || !finite(outcome.ranges) || !std::ranges::all_of(outcome.moves, finite))
    return outcome;
  backend->set_quantiser(quantiser.emplace(parameters.network, ranges, set.scaling));
  run_epoch(2);
  return outcome;
}

// Empty if `found` is within `tolerance` of `wanted`, as a share of its length.
std::string compare(const char* what, const std::vector<float>& found, const std::vector<float>& wanted,
                    double tolerance) {
  double difference = 0;
  double length = 0;
  for (size_t i = 0; i < std::min(found.size(), wanted.size()); ++i) {
    difference += std::pow(double{found[i]} - wanted[i], 2);
    length += std::pow(wanted[i], 2);
  }
  const double share = std::sqrt(difference / length);
  if (share <= tolerance) return "";
  return std::isfinite(share) ? fmt::format("its {} differ from the CPU's by {:.0f}%", what, 100 * share)
                              : fmt::format("its {} are not finite", what);
}

}  // namespace

std::string differences_from_cpu(const BackendFactory& make_backend) {
  const Material material = checked_material();
  const container::Model plan = plan_model(describe(material), checked_shape(), container::kMaxTierMips);
  const TrainingSet set(material, plan, false);
  const Parameters start{FloatNetwork(plan.shape, set.outputs, 0), initial_latents(set, plan.shape, 0)};
  const Outcome wanted = short_run(set, start, make_cpu_backend);
  const Outcome found = short_run(set, start, make_backend);
  std::string problem = compare("errors", found.errors, wanted.errors, 0.02);
  if (problem.empty()) problem = compare("activations", found.ranges, wanted.ranges, 0.05);
  // Adam's first steps follow each gradient's sign, which rounding can flip where it is near zero.
  for (size_t i = 0; i < wanted.moves.size() && problem.empty(); ++i)
    problem = compare(i < 2 ? "latents' steps" : "weights' steps", found.moves[i], wanted.moves[i], 0.5);
  return problem;
}

uint32_t kernel_checksum() {
  const gpu::Source source =
      kernel_source(NetworkLayout(FloatNetwork(checked_shape()->shape, kCheckedOutputs, 0)));
  std::string text = source.text;
  for (const gpu::Header& header : gpu::all_headers(source)) text += header.text;
  return container::crc32c({reinterpret_cast<const uint8_t*>(text.data()), text.size()});
}

}  // namespace weft::encoder
