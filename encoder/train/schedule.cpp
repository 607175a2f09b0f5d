#include "encoder/train/schedule.h"

#include <cmath>

#include "encoder/train/weight_optimiser.h"

namespace weft::encoder {
namespace {

// By effort. `best` spends the rest of its time on a deeper network.
constexpr std::array kEpochs{44, 128, 512};
// The last third of them gains 0.2 to 0.4 dB. That is not worth the wait where an epoch is costly, which
// takes both many tiles and large records.
constexpr std::array kCostlyEpochs{28, 80, 340};
constexpr size_t kCostlyTiles = 4096;
constexpr size_t kStepsPerEpoch = 55;
// Fewer tiles than this make a noisy step, and more than that gain nothing.
constexpr int kFewestStepTiles = 18;
constexpr int kMostStepTiles = 96;
// A step costs a card tens of microseconds however small it is. So it takes fewer, and makes up for them
// with whole epochs, and in a short run with more of them.
constexpr std::array kGpuEpochs{48, 128, 512};
constexpr size_t kFewestGpuSteps = 32;
// A material with fewer steps an epoch than this makes up for them with more epochs.
constexpr int kEnoughSteps = 32;

// In levels. It is high because latents must roam to find a good code, and it falls like a temperature.
constexpr float kLatentRate = 3.3F;
constexpr float kLastLatentRateShare = 0.1F;
constexpr float kCoarseRateShare = 0.3F;
// Momentum remembers this many epochs, times the root of the run's.
constexpr float kLatentMemory = 0.34F;
constexpr float kLeastLatentMomentum = 0.35F;
constexpr float kMostLatentMomentum = 0.86F;
constexpr float kLeastLatentVarianceDecay = 0.7F;
// For steps of up to this many tiles. Larger ones are less noisy, and go further.
constexpr float kWeightRate = 0.0022F;
constexpr float kSmallStepTiles = 36;
constexpr int kWarmUpSteps = 30;
// A run of fewer steps than this takes larger ones, up to a point.
constexpr float kShortRunSteps = 4000;
constexpr float kMostShortRunScale = 2.5F;
// In levels. Noise stands in for rounding until real rounding takes over.
constexpr float kFineNoise = 0.9F;
constexpr float kCoarseNoise = 0.1F;

// A part of the run, as shares of its length.
struct Span {
  float from;
  float to;

  [[nodiscard]] float progress(float time) const {
    return std::clamp((time - from) / (to - from), 0.0F, 1.0F);
  }
  // Starts sooner in a run so short that it would otherwise hold fewer than `count` epochs.
  [[nodiscard]] Span holding(float count, int epochs) const {
    return {std::min(from, 1 - count / static_cast<float>(epochs)), to};
  }
  // Values that lie nearest a level freeze first, while the others can still make up for them.
  [[nodiscard]] float freeze_distance(float time) const { return time >= to ? 1 : progress(time) / 2; }
};

constexpr Span kNoiseFades{0.35F, 0.8F};
// Earlier errors say little, and a tile that changes later has no time to learn its new planes.
constexpr Span kClassesRevised{0.14F, 0.5F};
constexpr int kRevisions = 5;
// A speck on flat ground shows far more than the same error in grain. Counted from the start, it would drown
// the other channels' gradients in the latents' noise.
constexpr Span kSpecksCount{0.65F, 0.85F};
constexpr float kSpeckWeight = 12;
// Below 512x512 the weights leave fewer bytes for the latents, and specks are larger.
constexpr int kFewTiles = 1024;
constexpr float kSmallSpeckWeight = 40;
constexpr Span kWeightRateFalls{0.4F, 1};
constexpr Span kCoarseFreezes{0.6F, 0.8F};
constexpr Span kFineFreezes{0.75F, 0.99F};
// Rounding the output layer does the most harm, so it goes while the layers before it can make up for it.
constexpr Span kOutputWeightsFreeze{0.92F, 0.97F};
constexpr Span kInnerWeightsFreeze{0.95F, 1};
// Mips 1 and 2 are nearly averages of mip 0, so until the latents freeze a sample of them is enough.
constexpr float kEarlyMipShare = 0.25F;
// Until then the latents roam so widely that half of the texels guide them as well as all.
constexpr float kThinUntil = 0.33F;
// The hidden and output layers see 16 times the samples that a synthesis matrix does, and need only half.
constexpr int kSharedLayerThinning = 2;

int cpu_epochs(Effort effort, size_t tiles, int fine_bytes) {
  const double size = std::min(static_cast<double>(tiles) / kCostlyTiles,
                               static_cast<double>(fine_bytes) / Schedule::kCostlyFineBytes);
  const double costliness = std::clamp(2 * size - 1, 0.0, 1.0);
  const int index = static_cast<int>(effort);
  return kEpochs[index] - static_cast<int>(costliness * (kEpochs[index] - kCostlyEpochs[index]));
}

int cpu_step_tiles(size_t tiles) {
  return std::clamp(static_cast<int>(tiles / kStepsPerEpoch / 6 * 6), kFewestStepTiles, kMostStepTiles);
}

// 128 at 1024x1024, 256 at 2048x2048, and so on: a larger material gets larger steps, and more of them.
int gpu_step_tiles(size_t tiles) {
  const int balanced = static_cast<int>(std::sqrt(static_cast<double>(tiles))) / 2 * 4;
  return std::max(kFewestStepTiles, std::min(balanced, static_cast<int>(tiles / kFewestGpuSteps)));
}

}  // namespace

std::vector<StepPlan> plan_steps(const EpochPlan& plan, size_t tiles, int tiles_per_step, int steps_so_far) {
  std::vector<StepPlan> steps((tiles + tiles_per_step - 1) / tiles_per_step);
  for (size_t step = 0; step < steps.size(); ++step) {
    const size_t first = tiles * step / steps.size();
    const float time = static_cast<float>(step) / static_cast<float>(steps.size());
    const float rate = plan.first_weight_rate + time * (plan.last_weight_rate - plan.first_weight_rate);
    const float warm_up = std::min(1.0F, static_cast<float>(++steps_so_far) / kWarmUpSteps);
    steps[step] = {first, tiles * (step + 1) / steps.size() - first, rate * warm_up};
  }
  return steps;
}

Schedule::Schedule(Effort effort, size_t tiles, Processor processor, int fine_bytes)
    : epochs(processor == Processor::cpu ? cpu_epochs(effort, tiles, fine_bytes)
                                         : kGpuEpochs[static_cast<int>(effort)]),
      tiles_per_step(processor == Processor::cpu ? cpu_step_tiles(tiles) : gpu_step_tiles(tiles)),
      thins(processor == Processor::cpu) {
  steps_per_epoch = static_cast<int>((tiles + tiles_per_step - 1) / tiles_per_step);
  epochs = std::clamp(epochs * kEnoughSteps / steps_per_epoch, epochs, 8 * epochs);
}

EpochPlan Schedule::epoch(int index) const {
  const auto share = [&](int count) { return static_cast<float>(count) / static_cast<float>(epochs); };
  const float time = share(index + 1);
  // A short run has no time to anneal from a high rate.
  const float length = std::min(1.0F, static_cast<float>(epochs) / 64);
  const float latent_rate = index == 0 ? 0
                                       : rate_scale * kLatentRate * std::sqrt(length) *
                                             (1 - (1 - kLastLatentRateShare) * share(index - 1));
  const float momentum = std::clamp(1 - 1 / (kLatentMemory * std::sqrt(static_cast<float>(epochs))),
                                    kLeastLatentMomentum, kMostLatentMomentum);
  const auto adam = [&](float rate) {
    return corrected({rate, momentum, std::max(momentum, kLeastLatentVarianceDecay)}, std::max(index, 1));
  };
  const float run_steps = static_cast<float>(epochs) * static_cast<float>(steps_per_epoch);
  const float short_run_scale = std::clamp(std::sqrt(kShortRunSteps / run_steps), 1.0F, kMostShortRunScale);
  const float batch_scale =
      std::sqrt(std::clamp(static_cast<float>(tiles_per_step) / kSmallStepTiles, 1.0F, 2.0F));
  const auto weight_rate = [&](int at) {
    return rate_scale * short_run_scale * batch_scale * kWeightRate *
           (1.01F - kWeightRateFalls.progress(share(at)));
  };

  EpochPlan plan;
  plan.index = index;
  plan.fine = {adam(latent_rate), kFineNoise * (1 - kNoiseFades.progress(time)),
               kFineFreezes.freeze_distance(time)};
  plan.coarse = {adam(kCoarseRateShare * latent_rate), kCoarseNoise, kCoarseFreezes.freeze_distance(time)};
  const auto revisions_by = [](float at) {
    return at <= kClassesRevised.from ? 0
                                      : 1 + static_cast<int>(kClassesRevised.progress(at) * (kRevisions - 1));
  };
  plan.measures_tiles = revisions_by(time) > revisions_by(share(index)) && time < kCoarseFreezes.from;
  const bool small = steps_per_epoch * tiles_per_step < kFewTiles;
  plan.speck_weight = (small ? kSmallSpeckWeight : kSpeckWeight) * kSpecksCount.progress(time);
  plan.learns_latents = time < kFineFreezes.to;
  plan.first_weight_rate = weight_rate(index);
  plan.last_weight_rate = weight_rate(index + 1);
  plan.mip_share = time < kFineFreezes.from ? kEarlyMipShare : 1;
  if (thins) plan.thinning = {time < kThinUntil ? 2 : 1, kSharedLayerThinning};
  const Span output_freezes = kOutputWeightsFreeze.holding(3.5F, epochs);
  plan.rounds = rounds_weights && time > output_freezes.from && index > 0;
  if (plan.rounds) {
    const float inner = kInnerWeightsFreeze.holding(1.5F, epochs).freeze_distance(time);
    plan.weight_freeze_distance = {inner, inner, output_freezes.freeze_distance(time)};
  }
  return plan;
}

}  // namespace weft::encoder
