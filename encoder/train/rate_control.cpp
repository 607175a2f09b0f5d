#include "encoder/train/rate_control.h"

#include <limits>
#include "encoder/knob.h"

namespace weft::encoder {
namespace {

// The first guess overrates a spread of classes, and the weights of a plane that few tiles hold learn slowly.
// So a further plane must promise this share of the error.
const double kPlaneToll = knob("TOLL", 0.004);
// What an error from mip 3 down counts for. Those mips take few bytes, and fill the screen at a distance.
constexpr int kFirstDistantMip = 3;
const float kDistantWorth = knob("TIERW", 4);

// Steps widen, since a card compiles its kernels anew for each number of planes.
int next_planes(int planes) {
  return planes < 10 ? planes + 1 : planes < 16 ? planes / 2 * 2 + 2 : planes / 4 * 4 + 4;
}

}  // namespace

void RateControl::choose_planes(const SliceBudget& budget, int fewest, int most) {
  const Bids guessed = bids();
  double least = std::numeric_limits<double>::infinity();
  if (knob("N", 0) > 0) fewest = most = knob("N", 0);
  for (int planes = fewest; planes <= most; planes = next_planes(planes)) {
    const size_t slices = budget(planes);
    if (slices == 0 && planes > fewest) break;
    const double error =
        allocate_slices(guessed, slices, planes).error * (1 + kPlaneToll * (planes - fewest));
    if (knob("V", 0) > 1)
      std::fprintf(stderr, "N=%d %.3f dB\n", planes,
                   -10 * std::log10(allocate_slices(guessed, slices, planes).error));
    if (error >= least) continue;
    least = error;
    planes_ = planes;
    slices_ = slices;
  }
}

Bids RateControl::bids() const {
  Bids all;
  for (const TrainingTier& tier : set_->tiers) {
    const std::span own = std::span(hardness_.values()).subspan(tier.first_tile, tier.tile_count);
    for (float& bid : all.emplace_back(own.begin(), own.end()))
      bid *= tier.first_mip >= kFirstDistantMip             ? kDistantWorth
             : knob("NEARW", 1) == 1 || tier.first_mip == 0 ? 1
                                                            : knob("NEARW", 1);
  }
  return all;
}

void RateControl::assign(std::vector<TierLatents>& latents) const {
  Allocation allocation = allocate_slices(bids(), slices_, planes_);
  for (size_t t = 0; t < latents.size(); ++t) latents[t].fine.classes = std::move(allocation.tiers[t]);
  if (knob("V", 0) > 0) {
    std::fprintf(stderr, "CLASSES");
    for (auto& l : latents) {
      std::fprintf(stderr, " |");
      for (int c = 0; c < 4; ++c)
        std::fprintf(stderr, " %d:%.0f%%", l.fine.classes.planes[c],
                     100.0 * std::ranges::count(l.fine.classes.of_tiles, c) / l.fine.classes.of_tiles.size());
    }
    std::fprintf(stderr, "\n");
  }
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
