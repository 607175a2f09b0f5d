#include "encoder/cpu/position_sample.h"

namespace weft::encoder {
namespace {

// These are times the mean error. A sample's noise goes with its error, so a harder tile repays more samples.
constexpr double kEasyTile = 0.5;
constexpr std::array kHarderTiles{1.5, 3.5};
// In an atlas, a few edges hold most of what the shared layers have to learn.
constexpr double kTeachingTile = 2;
// The few tiles from here down fill much of a screen.
constexpr int kFirstDistantMip = 3;
constexpr int kThinnest = 4;

}  // namespace

Thinning thinning_for(const EpochPlan& plan, const PassNeeds& needs) {
  const auto above = [&](double share) {
    return needs.worst_error > static_cast<float>(share * needs.mean_error);
  };
  Thinning thinning = plan.thinning;
  if (plan.thins_by_error && needs.mean_error > 0) {
    auto doublings =
        static_cast<int>(std::ranges::count_if(kHarderTiles, above)) - (above(kEasyTile) ? 0 : 1);
    if (needs.deepest_mip >= kFirstDistantMip) doublings = std::max(doublings, 1);
    thinning.first_mip = std::clamp(2 * plan.thinning.first_mip >> (1 + doublings), 1, kThinnest);
    thinning.shared_layers = kThinnest / thinning.first_mip;
  }
  if (above(kTeachingTile)) thinning.shared_layers = 1;
  return thinning;
}

PositionSample::PositionSample(Thinning by, bool with_mips, unsigned turn)
    : thinning(by), mips(with_mips ? container::kMaxTierMips : 1) {
  for (const bool shared : {true, false}) {
    for_shared_layers = count;
    for (int index = 0; index < (with_mips ? container::kPositions : container::Position::first(1));
         ++index) {
      const container::Position position = container::Position::of(index);
      // Ranks 0 and 1 form a chequerboard.
      const auto rank =
          static_cast<int>((2 * ((position.x + position.y) % 2) + position.y % 2 + 0U) ^ (turn % 4));
      const int ranks = position.depth == 0 ? 4 / thinning.first_mip : 4;
      if (rank < ranks && (rank * thinning.shared_layers < ranks) == shared)
        push(static_cast<uint8_t>(index));
    }
  }
}

}  // namespace weft::encoder
