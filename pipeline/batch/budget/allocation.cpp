#include "pipeline/batch/budget/allocation.h"

#include <algorithm>
#include <cmath>
#include <queue>

namespace weft::batch {
namespace {

// Materials that get new sizes must have this share of what a fresh plan would give them, together. With
// more, one new material would have many old ones trained again.
constexpr double kFairShare = 0.8;
constexpr int kBisections = 40;

// A bidder, and the choices that are open to it.
struct Bid {
  [[nodiscard]] uint64_t bytes(size_t choice) const {
    return bidder->copies * bidder->choices[choice].gpu_bytes;
  }
  [[nodiscard]] double cost(size_t choice, double price) const {
    return bidder->share.weight * bidder->choices[choice].error + price * bidder->choices[choice].gpu_bytes;
  }

  const Bidder* bidder = nullptr;
  size_t lowest = 0;
  size_t highest = 0;
  size_t taken = 0;
};

size_t choice_at_rate(const Bidder& bidder, double bpp) {
  size_t choice = bidder.choices.size() - 1;
  while (choice > 0 && bidder.choices[choice].bpp > bpp) --choice;
  return choice;
}

// The one rate for all that would fill the budget.
double mean_rate(const std::vector<Bidder>& bidders, uint64_t budget) {
  double fitting = 1e-3;
  double too_high = 1e6;
  for (int round = 0; round < kBisections; ++round) {
    const double bpp = std::sqrt(fitting * too_high);
    uint64_t total = 0;
    for (const Bidder& bidder : bidders)
      total += bidder.copies * bidder.choices[choice_at_rate(bidder, bpp)].gpu_bytes;
    (total <= budget ? fitting : too_high) = bpp;
  }
  return fitting;
}

Bid bid_around(const Bidder& bidder, double mean) {
  Bid bid{&bidder, 0, choice_at_rate(bidder, mean * bidder.share.spread)};
  const size_t even = choice_at_rate(bidder, mean);
  while (bid.lowest < even && bidder.choices[bid.lowest].bpp < mean / bidder.share.spread) ++bid.lowest;
  return bid;
}

// Each takes what is best if a byte costs that much error. Returns their bytes.
uint64_t buy_at(const std::vector<Bid*>& bids, double price) {
  uint64_t total = 0;
  for (Bid* bid : bids) {
    bid->taken = bid->lowest;
    for (size_t choice = bid->lowest + 1; choice <= bid->highest; ++choice) {
      if (bid->cost(choice, price) < bid->cost(bid->taken, price)) bid->taken = choice;
    }
    total += bid->bytes(bid->taken);
  }
  return total;
}

// Sizes come in steps, so no price spends everything. The best steps that still fit take the rest.
void spend_leftover(const std::vector<Bid*>& bids, uint64_t leftover) {
  // The gain for each byte, the bid and the choice.
  std::priority_queue<std::tuple<double, size_t, size_t>> steps;
  const auto offer = [&](size_t index) {
    const Bid& bid = *bids[index];
    std::tuple<double, size_t, size_t> best{-1, index, 0};
    for (size_t choice = bid.taken + 1; choice <= bid.highest; ++choice) {
      if (bid.bytes(choice) - bid.bytes(bid.taken) > leftover) break;
      const double gain = (bid.cost(bid.taken, 0) - bid.cost(choice, 0)) /
                          (bid.bidder->choices[choice].gpu_bytes - bid.bidder->choices[bid.taken].gpu_bytes);
      if (gain > std::get<0>(best)) best = {gain, index, choice};
    }
    if (std::get<0>(best) >= 0) steps.push(best);
  };
  for (size_t index = 0; index < bids.size(); ++index) offer(index);
  while (!steps.empty()) {
    const auto [gain, index, choice] = steps.top();
    steps.pop();
    Bid& bid = *bids[index];
    if (const uint64_t more = bid.bytes(choice) - bid.bytes(bid.taken); more <= leftover) {
      leftover -= more;
      bid.taken = choice;
    }
    offer(index);
  }
}

// Their lowest choices must fit in `room`.
void share_room(const std::vector<Bid*>& bids, uint64_t room) {
  double too_low = 1e-24;
  double fitting = 1e12;
  for (int round = 0; round < kBisections; ++round) {
    const double price = std::sqrt(too_low * fitting);
    (buy_at(bids, price) <= room ? fitting : too_low) = price;
  }
  spend_leftover(bids, room - buy_at(bids, fitting));
}

// Of a bid that has taken its part of a fresh plan.
uint64_t fair_bytes(const Bid& bid) {
  return std::max(bid.bytes(bid.lowest),
                  static_cast<uint64_t>(kFairShare * static_cast<double>(bid.bytes(bid.taken))));
}

// Gives holders their choices back, but for those with the most to spare where the others need room.
void respect_holders(const std::vector<Bid*>& bids, uint64_t budget) {
  std::vector<Bid*> holders;
  std::vector<Bid*> movers;
  uint64_t held = 0;
  uint64_t needed = 0;
  for (Bid* bid : bids) {
    if (bid->bidder->held) {
      holders.push_back(bid);
      held += bid->bytes(*bid->bidder->held);
    } else {
      movers.push_back(bid);
      needed += bid->bytes(bid->lowest);
    }
  }
  if (held + needed > budget) {
    needed = 0;
    for (const Bid* bid : movers) needed += fair_bytes(*bid);
    std::ranges::stable_sort(holders, {}, [](const Bid* bid) {
      return static_cast<int64_t>(bid->bytes(*bid->bidder->held)) - static_cast<int64_t>(fair_bytes(*bid));
    });
    for (; held + needed > budget && !holders.empty(); holders.pop_back()) {
      Bid* bid = movers.emplace_back(holders.back());
      held -= bid->bytes(*bid->bidder->held);
      needed += fair_bytes(*bid);
    }
  }
  for (Bid* bid : holders) bid->taken = *bid->bidder->held;
  share_room(movers, budget - held);
}

}  // namespace

uint64_t least_gpu_bytes(const std::vector<Bidder>& bidders) {
  uint64_t total = 0;
  for (const Bidder& bidder : bidders) total += bidder.copies * bidder.choices.front().gpu_bytes;
  return total;
}

std::vector<size_t> allocate(const std::vector<Bidder>& bidders, uint64_t budget) {
  const double mean = mean_rate(bidders, budget);
  std::vector<Bid> bids(bidders.size());
  std::ranges::transform(bidders, bids.begin(),
                         [&](const Bidder& bidder) { return bid_around(bidder, mean); });
  std::vector<Bid*> all(bids.size());
  std::ranges::transform(bids, all.begin(), [](Bid& bid) { return &bid; });
  share_room(all, budget);
  if (std::ranges::any_of(bidders, [](const Bidder& bidder) { return bidder.held.has_value(); }))
    respect_holders(all, budget);
  std::vector<size_t> choices(bids.size());
  std::ranges::transform(bids, choices.begin(), &Bid::taken);
  return choices;
}

}  // namespace weft::batch
