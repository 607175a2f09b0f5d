#include "encoder/train/rate_control.h"

#include <limits>

namespace weft::encoder {
namespace {

// The first guess overrates a spread of classes, and the weights of a plane that few tiles hold learn slowly.
// So a further plane must promise this share of the error.
constexpr double kPlaneToll = 0.004;
// What a tier's error counts for, by its first mip. Distant mips take few bytes, and fill much of a screen.
constexpr std::array kTierWorth{1.0F, 1.0F, 1.5F, 4.0F};

constexpr size_t kSampledTiles = 32'768;

// Steps widen, since a card compiles its kernels anew for each number of planes.
int next_planes(int planes) {
  return planes < 10 ? planes + 1 : planes < 16 ? planes / 2 * 2 + 2 : planes / 4 * 4 + 4;
}

// One in so many tiles of each tier, evenly by rank.
Bids thinned(Bids bids, size_t step) {
  for (std::vector<float>& tier : bids) {
    std::ranges::sort(tier);
    std::vector<float> kept;
    for (size_t i = std::min(step, tier.size()) / 2; i < tier.size(); i += step) kept.push_back(tier[i]);
    tier = std::move(kept);
  }
  return bids;
}

}  // namespace

void RateControl::choose_planes(const SliceBudget& budget, int fewest, int most) {
  // A sample is enough to compare a dozen markets.
  const size_t step = 1 + set_->tiles.size() / kSampledTiles;
  const Bids guessed = thinned(bids(), step);
  size_t sampled = 0;
  for (const std::vector<float>& tier : guessed) sampled += tier.size();
  double least = std::numeric_limits<double>::infinity();
  for (int planes = fewest; planes <= most; planes = next_planes(planes)) {
    const size_t slices = budget(planes);
    if (slices == 0 && planes > fewest) break;
    const double error = allocate_slices(guessed, slices * sampled / set_->tiles.size(), planes).error *
                         (1 + kPlaneToll * (planes - fewest));
    if (error >= least) continue;
    least = error;
    planes_ = planes;
    slices_ = slices;
  }
}

double RateControl::hard_planes() const {
  const Bids all = bids();
  const TierClasses classes = allocate_slices(all, slices_, planes_).tiers.front();
  double weighted = 0;
  double sum = 0;
  for (size_t tile = 0; tile < all.front().size(); ++tile) {
    weighted += double{all.front()[tile]} * classes.planes_of(tile);
    sum += all.front()[tile];
  }
  return weighted / sum;
}

Bids RateControl::bids() const {
  Bids all;
  for (const TrainingTier& tier : set_->tiers) {
    const std::span own = std::span(hardness_.values()).subspan(tier.first_tile, tier.tile_count);
    const float worth = kTierWorth[std::min<size_t>(tier.first_mip, kTierWorth.size() - 1)];
    for (float& bid : all.emplace_back(own.begin(), own.end())) bid *= worth;
  }
  return all;
}

void RateControl::assign(std::vector<TierLatents>& latents) const {
  Allocation allocation = allocate_slices(bids(), slices_, planes_);
  for (size_t t = 0; t < latents.size(); ++t) latents[t].fine.classes = std::move(allocation.tiers[t]);
}

void RateControl::revise(std::span<const float> errors, std::vector<TierLatents>& latents) {
  std::vector<uint8_t> planes;
  for (const TierLatents& tier : latents) {
    for (const uint8_t index : tier.fine.classes.of_tiles) planes.push_back(tier.fine.classes.planes[index]);
  }
  hardness_.revise(errors, planes);
  assign(latents);
}

}  // namespace weft::encoder
