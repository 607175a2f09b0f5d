#include "encoder/train/class_market.h"

#include <algorithm>
#include <cmath>

#include "encoder/train/tile_hardness.h"

namespace weft::encoder {
namespace {

using container::ClassPlanes;
using container::kClasses;

double gain_per_plane(int from, int to) {
  return (double{error_share(from)} - error_share(to)) / (to - from);
}

// A tier's bids in rising order, so that the tiles of a class are a run of them.
class SortedBids {
 public:
  explicit SortedBids(std::vector<float> bids) : bids_(std::move(bids)), sums_(1) {
    std::ranges::sort(bids_);
    for (const float bid : bids_) sums_.push_back(sums_.back() + bid);
  }

  [[nodiscard]] size_t size() const { return bids_.size(); }
  // How many tiles would sooner have `from` planes than `to`.
  [[nodiscard]] size_t staying(int from, int to, double price) const {
    return std::ranges::lower_bound(bids_, price / gain_per_plane(from, to), {},
                                    [](float bid) { return double{bid}; }) -
           bids_.begin();
  }
  // The error and the price of the first `count` tiles.
  [[nodiscard]] double cost(size_t count, int planes, double price) const {
    return sums_[count] * error_share(planes) + price * static_cast<double>(count) * planes;
  }

 private:
  std::vector<float> bids_;
  std::vector<double> sums_;
};

// The price at which the slices would just go round, if a tile could hold any number of planes.
double free_price(const std::vector<SortedBids>& tiers, size_t slices, int most_planes) {
  double low = 1e-30;
  double high = 1e30;
  for (int round = 0; round < 32; ++round) {
    const double price = std::sqrt(low * high);
    size_t taken = 0;
    for (const SortedBids& tier : tiers) {
      for (int planes = 0; planes < most_planes; ++planes)
        taken += tier.size() - tier.staying(planes, planes + 1, price);
    }
    (taken > slices ? low : high) = price;
  }
  return high;
}

// The four classes that cost least at this price. A chain's cost is a sum over its steps, since each step
// only divides the tiles between two classes.
ClassPlanes best_classes(const SortedBids& tier, double price, int most_planes) {
  struct Chain {
    double cost = 0;
    ClassPlanes planes{};
  };
  std::vector<Chain> chains(most_planes + 1);  // By their last class.
  for (int planes = 0; planes <= most_planes; ++planes)
    chains[planes].planes.fill(static_cast<uint8_t>(planes));
  for (int step = 1; step < kClasses; ++step) {
    for (int to = most_planes; to > 0; --to) {
      Chain best = chains[to];
      for (int from = 0; from < to; ++from) {
        const size_t staying = tier.staying(from, to, price);
        const double cost =
            chains[from].cost + tier.cost(staying, from, price) - tier.cost(staying, to, price);
        if (cost >= best.cost) continue;
        best = {cost, chains[from].planes};
        std::fill(best.planes.begin() + step, best.planes.end(), static_cast<uint8_t>(to));
      }
      chains[to] = best;
    }
  }
  const auto total = [&](const Chain& chain) {
    return chain.cost + tier.cost(tier.size(), chain.planes.back(), price);
  };
  return std::ranges::min_element(chains, {}, total)->planes;
}

// Widens the classes, if need be, until the poorest can be afforded and the richest would take all.
void bracket(std::vector<TierClasses>& tiers, size_t slices, int most_planes) {
  const auto all_in = [&](int index) {
    size_t sum = 0;
    for (const TierClasses& tier : tiers) sum += tier.of_tiles.size() * tier.planes[index];
    return sum;
  };
  for (int round = 0; round < most_planes; ++round) {
    for (TierClasses& tier : tiers) {
      if (all_in(0) > slices && tier.planes.front() > 0) --tier.planes.front();
      if (all_in(kClasses - 1) < slices && tier.planes.back() < most_planes) ++tier.planes.back();
    }
  }
}

// Starts every tile in its poorest class, and buys the best steps up while slices last.
void buy_steps(const Bids& bids, size_t slices, std::vector<TierClasses>& tiers) {
  struct Step {
    float gain;
    uint32_t tile;
    uint8_t tier;
    uint8_t to;
  };
  std::vector<Step> steps;
  for (size_t t = 0; t < tiers.size(); ++t) {
    const ClassPlanes& planes = tiers[t].planes;
    slices -= bids[t].size() * planes[0];
    for (uint8_t to = 1; to < kClasses; ++to) {
      if (planes[to] == planes[to - 1]) continue;
      const double gain = gain_per_plane(planes[to - 1], planes[to]);
      for (uint32_t tile = 0; tile < bids[t].size(); ++tile)
        steps.push_back({static_cast<float>(gain * bids[t][tile]), tile, static_cast<uint8_t>(t), to});
    }
  }
  std::ranges::stable_sort(steps, std::greater(), &Step::gain);
  for (const Step& step : steps) {
    TierClasses& tier = tiers[step.tier];
    const auto cost = static_cast<size_t>(tier.planes[step.to] - tier.planes_of(step.tile));
    if (cost > slices) continue;
    tier.of_tiles[step.tile] = step.to;
    slices -= cost;
  }
}

}  // namespace

size_t TierClasses::slices() const {
  size_t sum = 0;
  for (const uint8_t index : of_tiles) sum += planes[index];
  return sum;
}

Allocation allocate_slices(const Bids& bids, size_t slices, int most_planes) {
  const std::vector<SortedBids> sorted(bids.begin(), bids.end());
  const double price = free_price(sorted, slices, most_planes);
  Allocation allocation;
  for (const SortedBids& tier : sorted)
    allocation.tiers.push_back({best_classes(tier, price, most_planes), std::vector<uint8_t>(tier.size())});
  bracket(allocation.tiers, slices, most_planes);
  buy_steps(bids, slices, allocation.tiers);
  for (size_t t = 0; t < bids.size(); ++t) {
    for (size_t tile = 0; tile < bids[t].size(); ++tile)
      allocation.error += double{bids[t][tile]} * error_share(allocation.tiers[t].planes_of(tile));
  }
  return allocation;
}

}  // namespace weft::encoder
