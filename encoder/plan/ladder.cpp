#include "encoder/plan/ladder.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

namespace weft::encoder {
namespace {

using container::GridShape;
using container::Shape;

// A coarse byte is a quarter of a fine one's bits, and worth a little less than that.
constexpr double kCoarseWorth = 0.21;
// But the first few carry the broad colours, which fine fields are too short of levels for. In dB.
constexpr double kLoneCoarseByteLoss = 0.4;
// Up to this many fine bytes, 8 features from synthesis carry nearly all that 16 would. That is gone by twice
// as many.
constexpr int kFewFineBytes = 4;
constexpr double kFewFeaturesRelief = 0.2;
// What 8 more hidden units gain.
constexpr double kWideningWorth = 0.015;
constexpr double kNarrowingLoss = 0.03;

// Shapes up to 5 bpp keep within this decoding cost, for materials of up to 12 channels.
constexpr int kCostLimit = 4000;
constexpr int kCostedChannels = 12;

struct Network {
  NetworkSize size;
  const char* name;
  int synthesis;
  std::array<int, container::kMaxHiddenLayers> hidden;
  uint8_t slots;  // More fields of fewer bits are better, but take more weights.
  int fewest_fine_bytes;
  int most_fine_bytes;
  double bonus;  // Measured in dB against cell-l with the same latents.
  // On a smaller material its weights cost about what they gain, and the choice would be a toss-up.
  size_t fewest_texels;
  // In a short time, more epochs of a small network beat fewer of a large one.
  Effort least_effort = Effort::fast;
};

constexpr size_t kByNameOnly = SIZE_MAX;

constexpr std::array kNetworks{
    Network{NetworkSize::uniform_s, "uniform-s", 0, {8}, 2, 1, 4, -8, 0},
    Network{NetworkSize::uniform_m, "uniform-m", 0, {32}, 2, 1, 10, -6, 0},
    Network{NetworkSize::uniform_l, "uniform-l", 0, {64, 48, 32}, 2, 4, 10, -4, kByNameOnly},
    Network{NetworkSize::cell_xs, "cell-xs", 8, {24}, 2, 1, 42, -2, 0},
    Network{NetworkSize::cell_s, "cell-s", 8, {32}, 3, 1, 42, -1.05, 50'000},
    Network{NetworkSize::cell_m, "cell-m", 8, {96}, 4, 1, 32, -0.35, 200'000, Effort::standard},
    Network{NetworkSize::cell_l, "cell-l", 16, {64}, 3, 1, 42, 0, 800'000, Effort::standard},
    Network{NetworkSize::cell_deep, "cell-deep", 16, {96, 48}, 3, 2, 42, 0.4, 800'000, Effort::best},
    Network{NetworkSize::cell_xl, "cell-xl", 24, {64, 32}, 3, 22, 42, 0.6, 3'000'000, Effort::standard},
};

struct RecordSizes {
  int fine_bytes;
  int coarse_bytes;
};

// Steps of 1/8 bpp at low rates, where each is worth having, and wider ones above.
std::vector<RecordSizes> record_sizes() {
  std::vector<RecordSizes> list;
  for (int fine = 1; fine <= 10; ++fine) {
    for (int extra = 0; extra < 4; ++extra) list.push_back({fine, std::max(1, fine * 2 / 5) + extra});
  }
  for (int fine = 11; fine <= 20; ++fine) list.push_back({fine, fine < 16 ? 6 : 8});
  for (int fine = 22; fine <= 42; fine += 2) list.push_back({fine, fine < 32 ? 12 : 16});
  return list;
}

GridShape grid_of(int bytes, uint8_t slots) {
  GridShape grid;
  while (bytes > 0) {
    grid.push({static_cast<uint8_t>(std::min(16U, std::bit_floor(static_cast<unsigned>(bytes)))), slots});
    bytes -= grid[grid.count - 1].bytes;
  }
  return grid;
}

bool within_cost_limit(const Shape& shape) { return shape.multiply_adds(kCostedChannels) <= kCostLimit; }

// Spends the cost limit on finer fields if there is room, and then on the network's width. Returns what that
// is worth in dB.
double fit_cost_limit(Shape& shape) {
  double worth = 0;
  Shape finer = shape;
  finer.fine = grid_of(shape.fine.bytes(), 4);
  if (finer != shape && within_cost_limit(finer)) {
    shape = finer;
    worth = 0.1;
  }
  const int usual = shape.hidden[0];
  shape.hidden[0] = container::kMaxUnits;
  while (!within_cost_limit(shape)) shape.hidden[0] -= container::kUnitMultiple;
  const int steps = (shape.hidden[0] - usual) / container::kUnitMultiple;
  return worth + steps * (steps > 0 ? kWideningWorth : kNarrowingLoss);
}

NamedShape make_shape(const Network& network, RecordSizes sizes) {
  Shape shape{
      grid_of(sizes.fine_bytes, network.slots), grid_of(sizes.coarse_bytes, 2), network.synthesis, {}};
  for (const int units : network.hidden) {
    if (units > 0) shape.hidden.push(units);
  }
  double merit = network.bonus + latent_merit(sizes.fine_bytes, sizes.coarse_bytes);
  if (network.size == NetworkSize::cell_m)
    merit +=
        kFewFeaturesRelief * std::clamp(2 - static_cast<double>(sizes.fine_bytes) / kFewFineBytes, 0.0, 1.0);
  const bool costly = network.size == NetworkSize::cell_m || network.size == NetworkSize::cell_l;
  if (costly && sizes.fine_bytes / 2.0 + sizes.coarse_bytes / 8.0 < 5) merit += fit_cost_limit(shape);
  if (network.size == NetworkSize::cell_deep && sizes.fine_bytes <= kFewFineBytes)
    shape.fine = grid_of(sizes.fine_bytes, 4);
  // Rounded, so that a logarithm's last bit decides nothing.
  return {fmt::format("{}-f{}c{}", network.name, sizes.fine_bytes, sizes.coarse_bytes),
          shape,
          network.size,
          std::round(merit * 1024) / 1024,
          network.fewest_texels,
          network.least_effort};
}

}  // namespace

const std::vector<NamedShape>& ladder() {
  static const std::vector<NamedShape> shapes = [] {
    std::vector<NamedShape> list;
    for (const Network& network : kNetworks) {
      for (const RecordSizes sizes : record_sizes()) {
        if (sizes.fine_bytes < network.fewest_fine_bytes || sizes.fine_bytes > network.most_fine_bytes)
          continue;
        list.push_back(make_shape(network, sizes));
      }
    }
    return list;
  }();
  return shapes;
}

const std::vector<NamedShape>& tiled_shapes() {
  const auto tiled = [](uint8_t slots, int coarse_bytes, int synthesis, std::initializer_list<int> hidden) {
    Shape shape{grid_of(1, slots), grid_of(coarse_bytes, 2), synthesis, {}, true};
    for (const int units : hidden) shape.hidden.push(units);
    return shape;
  };
  using enum NetworkSize;
  static const std::vector<NamedShape> shapes{
      {"tiled-m", tiled(4, 3, 8, {104}), cell_m, 0.2, 50'000, Effort::standard,
       "Most materials, at the default effort"},
      {"tiled-l", tiled(3, 4, 16, {56}), cell_l, 0, 200'000, Effort::standard,
       "Props and high budgets, at the default effort"},
      {"tiled-xs", tiled(2, 2, 8, {24}), cell_xs, -2, 0, Effort::fast,
       "Materials smaller than 256x256, and tight budgets"},
      {"tiled-s", tiled(3, 3, 8, {32}), cell_s, -1.05, 50'000, Effort::fast, "--effort fast"},
      {"tiled-deep", tiled(3, 4, 16, {96, 48}), cell_deep, 0.6, 800'000, Effort::best,
       "--effort best, from 1024x1024"},
      {"tiled-xl", tiled(3, 12, 24, {64, 32}), cell_xl, 0.6, 3'000'000, Effort::standard,
       "Budgets over 12 bpp, from 2048x2048"},
  };
  return shapes;
}

double latent_merit(double fine_bytes, int coarse_bytes) {
  return kDbPerDoubling * std::log2(fine_bytes + kCoarseWorth * coarse_bytes) -
         kLoneCoarseByteLoss / coarse_bytes;
}

const NamedShape* find_shape(std::string_view name) {
  for (const std::vector<NamedShape>* shapes : {&tiled_shapes(), &ladder()}) {
    const auto found = std::ranges::find(*shapes, name, &NamedShape::name);
    if (found != shapes->end()) return &*found;
  }
  return nullptr;
}

bool is_step_up(const NamedShape& smaller, const NamedShape& larger) {
  // Trading network for latents, or the reverse, suits some materials more than others.
  const bool trades = larger.size < smaller.size || larger.shape.fine.bytes() < smaller.shape.fine.bytes();
  return larger.merit - smaller.merit > (trades ? 0.4 : 0.06);
}

}  // namespace weft::encoder
