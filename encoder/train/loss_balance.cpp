#include "encoder/train/loss_balance.h"

#include <cmath>

namespace weft::encoder {
namespace {

// The error that a mip may have, over mip 0's: 0.2 dB in the first tier, and 7.3 dB below it.
constexpr double kSameTierSlack = 1.05;
constexpr double kDeepSlack = 5.4;
constexpr float kLaterMipWeight = 0.25F;
// Format 2 gives mip 0 more of the network.
constexpr float kTiledLaterMipWeight = 0.1F;
constexpr float kHeaviestMip = 64;
constexpr float kHeaviestMap = 64;
// A mip smaller than this is not worth any of mip 0's quality.
constexpr int kSmallestSteeredTexels = 16 * 16;
constexpr double kFloorMargin = 0.95;

float least_weight(const TrainingSet& set, const TrainingTier& tier, int depth) {
  return depth == 0 ? 1 : set.tiled && tier.first_mip == 0 ? kTiledLaterMipWeight : kLaterMipWeight;
}

}  // namespace

LossBalance::LossBalance(const TrainingSet& set, const TrainingGoals& goals, int epochs)
    : set_(set), goals_(goals), epochs_(epochs), map_boosts_(goals.map_errors.size(), 1) {
  weights_.outputs = set.loss_weights;
  for (const TrainingTier& tier : set.tiers) {
    for (int depth = 0; depth < tier.mips; ++depth)
      weights_.mips[tier.first_mip + depth] = least_weight(set, tier, depth);
  }
}

double LossBalance::mean_error(const EpochErrors& errors, const TrainingTier& tier, int depth,
                               int map) const {
  const int mip = tier.first_mip + depth;
  double sum = 0;
  int outputs = 0;
  for (int o = 0; o < set_.outputs; ++o) {
    if (map >= 0 && set_.map_of_output[o] != map) continue;
    sum += errors.squares[mip][o];
    ++outputs;
  }
  if (outputs == 0 || errors.tiles[mip] == 0) return 0;
  const double visited = static_cast<double>(errors.tiles[mip]) / static_cast<double>(tier.tile_count);
  const double texels = visited * mip_side(tier.width, depth) * mip_side(tier.height, depth);
  const double full_scale = double{set_.scaling.scale} * container::kCodeMax;
  return sum / (texels * outputs * full_scale * full_scale);
}

float LossBalance::steered(float weight, double error_ratio, float least, float most) const {
  // A short run must steer harder to arrive.
  const double pace = std::min(1.0, 30.0 / epochs_);
  const double factor =
      error_ratio > 1 ? 1 + pace * (std::min(error_ratio, 2.0) - 1) : 1 / (1 + pace * (1 - error_ratio));
  return std::clamp(static_cast<float>(weight * factor), least, most);
}

bool LossBalance::mips_lag() const {
  return set_.tiers[0].mips > 1 &&
         std::max(weights_.mips[1], set_.tiers[0].mips > 2 ? weights_.mips[2] : 0) > 1;
}

void LossBalance::follow(const EpochErrors& errors, int epoch) {
  // Early errors say little about the final ones.
  if (epoch * 3 < epochs_) return;
  follow_mips(errors);
  follow_maps(errors);
}

void LossBalance::follow_mips(const EpochErrors& errors) {
  const double first = mean_error(errors, set_.tiers[0], 0);
  for (const TrainingTier& tier : set_.tiers) {
    for (int depth = 0; depth < tier.mips; ++depth) {
      const int mip = tier.first_mip + depth;
      const int texels = mip_side(tier.width, depth) * mip_side(tier.height, depth);
      if (mip == 0 || first == 0 || errors.tiles[mip] == 0 || texels < kSmallestSteeredTexels) continue;
      const double allowed = first * (tier.first_mip == 0 ? kSameTierSlack : kDeepSlack);
      // However far behind, a mip counts for no more in all than mip 0.
      const float most = std::min(static_cast<float>(1 << (2 * mip)), kHeaviestMip);
      weights_.mips[mip] = steered(weights_.mips[mip], mean_error(errors, tier, depth) / allowed,
                                   least_weight(set_, tier, depth), most);
    }
  }
}

void LossBalance::follow_maps(const EpochErrors& errors) {
  for (int o = 0; o < set_.outputs; ++o) {
    const auto map = static_cast<size_t>(set_.map_of_output[o]);
    const std::optional<double> goal = map < goals_.map_errors.size() ? goals_.map_errors[map] : std::nullopt;
    if (!goal) continue;
    if (o == 0 || set_.map_of_output[o - 1] != set_.map_of_output[o]) {
      const double error = mean_error(errors, set_.tiers[0], 0, set_.map_of_output[o]);
      map_boosts_[map] = steered(map_boosts_[map], error / (kFloorMargin * *goal), 1, kHeaviestMap);
    }
    weights_.outputs[o] = set_.loss_weights[o] * map_boosts_[map];
  }
}

}  // namespace weft::encoder
