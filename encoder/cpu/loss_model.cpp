#include "encoder/cpu/loss_model.h"

#include "encoder/train/perception.h"

namespace weft::encoder {
namespace {

// An output is damaged in a cell if its error grew by this factor, and by this share of all the cell's error.
constexpr float kDamageGrowth = 2;
constexpr float kDamageShare = 0.02F;

}  // namespace

LossModel::LossModel(const PassContext& context, std::span<const int> fields, int groups, int tiles)
    : context_(context),
      kernels_(pass_kernels()),
      fields_(fields),
      features_(context.network.shape.synthesis),
      pairs_(feature_pairs(features_)),
      outputs_(context.set.outputs),
      pass_(context.network),
      tiles_(context.network),
      open_units_(container::kMaxUnits, kPassCells),
      unit_derivatives_{open_units_, open_units_},
      derivatives_(outputs_ * features_, kPassCells),
      weighted_(outputs_, kPassCells),
      group_((features_ + pairs_) * kGroupPositions, kPassCells),
      sums_(pairs_, kPassCells),
      slopes_(tiles * kTileCells, groups * features_ * kGroupPositions),
      curvatures_(tiles * kTileCells, groups * pairs_ * kGroupPositions),
      summed_curvatures_(tiles * kTileCells, pairs_),
      errors_(tiles, outputs_ * kTileCells) {
  tiles_.positions = PositionSample({}, groups * kGroupPositions >= container::kPositions);
  const std::vector<FloatLayer>& layers = context.network.layers;
  const FloatLayer& last = layers[layers.size() - 2];
  const int inputs = last.first_input == 0 ? features_ : last.columns;
  through_last_ = Matrix(outputs_ * inputs, last.rows);
  for (int row = 0; row < through_last_.rows(); ++row) {
    for (int unit = 0; unit < last.rows; ++unit) {
      through_last_[row][unit] =
          layers.back().weights[row / inputs][last.first_output + unit] * last.weights[unit][row % inputs];
    }
  }
}

// Each output's derivatives go back a layer at a time, and start from the output layer's own weights.
void LossModel::differentiate(const float* activations) {
  const std::vector<FloatLayer>& layers = context_.network.layers;
  const size_t last = layers.size() - 2;
  kernels_.open_units(activations + layers[last].first_output * kPassCells, layers[last].rows,
                      open_units_[0]);
  for (int o = 0; o < outputs_; ++o) {
    const float* from = open_units_[0];
    for (size_t l = last; l > 0; --l) {
      const FloatLayer& layer = layers[l];
      const int rows = l == 1 ? features_ : layer.columns;
      float* to = l == 1 ? derivatives_[o * features_] : unit_derivatives_[l % 2][0];
      kernels_.apply(
          {.rows = rows,
           .depth = layer.rows,
           .weights = l == last ? through_last_.from(o * rows) : Strided(layer.weights.from()).transposed(),
           .in = from,
           .out = to,
           .biases = layers.back().weights[o] + layer.first_input,
           .gates = l == 1 ? nullptr : activations + layer.first_input * kPassCells});
      from = to;
    }
  }
}

void LossModel::add_position(const Pass::Evaluation& at) {
  const TrainingSet& set = context_.set;
  differentiate(at.activations);
  const Rows<float> values{group_[at.position % kGroupPositions], kGroupPositions * kPassCells};
  const Rows<const float> derivatives{derivatives_[0], features_ * kPassCells};
  kernels_.sum_products(at.slopes, derivatives, outputs_, features_, values);
  for (int feature = 0; feature < features_; ++feature) {
    kernels_.multiply_rows(at.curvatures, derivatives.from_column(feature * kPassCells), outputs_,
                           weighted_[0]);
    for (int t = 0; t < std::ssize(tiles_.tiles) && (!set.colors.empty() || !set.normals.empty()); ++t)
      weigh_perceptually(set, set.codes(tiles_.tiles[t], at.position),
                         weighted_.from().from_column(t * kTileCells));
    kernels_.sum_products(weighted_[0], derivatives, outputs_, feature + 1,
                          {values[features_ + pair_index(feature, 0)], values.stride});
  }
  for (int pair = 0; pair < pairs_ && at.position < container::Position::first(1); ++pair)
    kernels().add(values[features_ + pair], kPassCells, sums_[pair]);
}

void LossModel::choose_tiles(std::span<const uint32_t> tiles) {
  tiles_.tiles = tiles.first(std::min<size_t>(kPassTiles, tiles.size()));
  tiles_.fields = 0;
  for (const uint32_t tile : tiles_.tiles) tiles_.fields = std::max(tiles_.fields, fields_[tile]);
}

std::vector<int> LossModel::damaged_cells(std::span<const int> places) {
  std::vector<uint32_t> tiles;
  tiles.reserve(places.size());
  for (const int place : places) tiles.push_back(fitted_[place]);
  const OutputValues& weights = context_.weights->outputs;
  std::vector<int> damaged;
  for (size_t i = 0; i < places.size(); ++i) {
    if (i % kPassTiles == 0) {
      choose_tiles(std::span(tiles).subspan(i));
      pass_.evaluate(context_, tiles_, [](const Pass::Evaluation& /*at*/) {});
    }
    std::array<float, container::kMaxChannels * kTileCells> now{};
    pass_.sum_cell_errors(static_cast<int>(i % kPassTiles), now.data());
    const float* before = errors_[places[i]];
    for (int cell = 0; cell < kTileCells; ++cell) {
      float all = 0;
      float worst = 0;
      for (int o = 0, at = cell; o < outputs_; ++o, at += kTileCells) {
        all += weights[o] * before[at];
        worst = std::max(worst, weights[o] * (now[at] - kDamageGrowth * before[at]));
      }
      if (worst > kDamageShare * all) damaged.push_back(places[i] * kTileCells + cell);
    }
  }
  return damaged;
}

void LossModel::fit(std::span<const uint32_t> tiles) {
  fitted_.assign(tiles.begin(), tiles.end());
  const Kernels& k = kernels();
  for (size_t first = 0; first < tiles.size(); first += kPassTiles) {
    choose_tiles(tiles.subspan(first));
    const int cell = static_cast<int>(first) * kTileCells;
    const int cells = static_cast<int>(tiles_.tiles.size()) * kTileCells;
    sums_.clear();
    pass_.evaluate(context_, tiles_, [&](const Pass::Evaluation& at) {
      add_position(at);
      // The last group has room to spare, which stale values fill and no latent moves.
      if ((at.position + 1) % kGroupPositions != 0 && at.position + 1 < container::kPositions) return;
      const int group = at.position / kGroupPositions;
      const int slopes = features_ * kGroupPositions;
      const int curvatures = pairs_ * kGroupPositions;
      k.transpose(group_.from(), slopes, cells, slopes_.from(cell).from_column(group * slopes));
      k.transpose(group_.from(slopes), curvatures, cells,
                  curvatures_.from(cell).from_column(group * curvatures));
    });
    k.transpose(sums_.from(), pairs_, cells, summed_curvatures_.from(cell));
    for (int t = 0; t < std::ssize(tiles_.tiles); ++t)
      pass_.sum_cell_errors(t, errors_[static_cast<int>(first) + t]);
  }
}

}  // namespace weft::encoder
