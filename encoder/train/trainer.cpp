#include "encoder/train/trainer.h"

#include <cmath>
#include <stdexcept>

#include "encoder/cpu/level_search.h"
#include "encoder/train/loss_balance.h"
#include "platform/pages.h"

namespace weft::encoder {
namespace {

constexpr float kRetryRateScale = 0.25F;
constexpr double kEpochsPerSearchRound = 2;  // For the progress shown.

bool finite(const EpochErrors& errors) {
  return std::all_of(errors.squares.begin(), errors.squares.end(), [](const auto& mip) {
    return std::all_of(mip.begin(), mip.end(), [](double squares) { return std::isfinite(squares); });
  });
}

bool finite(const FloatNetwork& network) {
  const auto all_finite = [](const Matrix& matrix) {
    return std::all_of(matrix.values().begin(), matrix.values().end(),
                       [](float value) { return std::isfinite(value); });
  };
  return std::all_of(network.layers.begin(), network.layers.end(), [&](const FloatLayer& layer) {
    return all_finite(layer.weights) && all_finite(layer.biases);
  });
}

std::optional<Trained> attempt(const TrainingSet& set, const container::Shape& shape,
                               const Schedule& schedule, const TrainingGoals& goals,
                               const ProgressCallback& progress, const BackendFactory& make_backend) {
  Parameters parameters{FloatNetwork(shape, set.outputs, goals.seed),
                        initial_latents(set, shape, goals.seed)};
  std::optional<RateControl> rate = goals.rate;
  if (rate) rate->assign(parameters.latents);
  std::optional<Quantiser> quantiser;
  std::unique_ptr<Backend> backend = make_backend(set, parameters, schedule, goals.seed);
  const auto fix_scales = [&] {
    if (quantiser) return true;
    backend->download_network();
    if (!finite(parameters.network)) return false;
    backend->set_quantiser(quantiser.emplace(parameters.network, backend->measure_ranges(), set.scaling));
    return true;
  };

  LossBalance balance(set, goals, schedule.epochs);
  const double length =
      schedule.epochs + kEpochsPerSearchRound * static_cast<double>(schedule.search_rounds().size());
  double error = 0;
  for (int epoch = 0; epoch < schedule.epochs; ++epoch) {
    EpochPlan plan = schedule.epoch(epoch);
    if (balance.mips_lag()) plan.mip_share = 1;
    plan.measures_tiles &= rate.has_value();
    if (plan.rounds && !fix_scales()) return std::nullopt;
    const EpochErrors errors =
        backend->run_epoch(plan, balance.weights(), [&](double done) { progress((epoch + done) / length); });
    if (!finite(errors)) return std::nullopt;
    if (rate && plan.measures_tiles) {
      rate->revise(errors.of_tiles, parameters.latents);
      backend->upload_classes();
    }
    balance.follow(errors, epoch);
    error = balance.mean_error(errors, set.tiers[0], 0);
  }
  backend->download();
  if (!finite(parameters.network) || !fix_scales() || !quantiser) return std::nullopt;
  backend.reset();
  os::return_freed_pages();
  const SearchLoss loss{balance.weights(), *quantiser, schedule.epoch(schedule.epochs - 1).speck_weight};
  search_levels(set, loss, schedule.search_rounds(), goals.seed, parameters,
                [&](double done) { progress(1 - (1 - done) * (1 - schedule.epochs / length)); });
  return Trained{std::move(parameters.latents), quantiser->weight_set(parameters.network), error};
}

}  // namespace

Trained train(const TrainingSet& set, const container::Shape& shape, Schedule schedule,
              const TrainingGoals& goals, const ProgressCallback& progress,
              const BackendFactory& make_backend) {
  if (shape.tiled != goals.rate.has_value())
    throw std::invalid_argument("only a tiled shape has a rate to control");
  for (const bool retried : {false, true}) {
    if (std::optional<Trained> trained = attempt(set, shape, schedule, goals, progress, make_backend)) {
      trained->retried = retried;
      return std::move(*trained);
    }
    schedule.rate_scale *= kRetryRateScale;
  }
  throw std::runtime_error(
      "the training loss stopped being finite, also at a lower rate; try another --seed, or keep the most "
      "unusual map plain");
}

}  // namespace weft::encoder
