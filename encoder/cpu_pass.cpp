#include "encoder/cpu_pass.h"

#include "encoder/perception.h"

namespace weft::encoder {
namespace {

using container::kCorners;
using container::LayerKind;
using container::Position;

std::array<float, kCorners> corner_shares(int position) {
  const float u = static_cast<float>(Position::of(position).centre_x()) / 8;
  const float v = static_cast<float>(Position::of(position).centre_y()) / 8;
  return {(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v};
}

int synthesis_columns(const container::Shape& shape) {
  return shape.uniform() ? 0 : kCorners * shape.fine.fields();
}

}  // namespace

PassResult::PassResult(const FloatNetwork& network)
    : corner_fields(kPassCells, synthesis_columns(network.shape)),
      synthesis_gradients(kPassCells, container::kPositions * network.shape.synthesis),
      record_gradients(kPassTiles, TileRecords(network.shape)) {
  for (const FloatLayer& layer : network.layers) {
    const bool kept = layer.kind != LayerKind::synthesis;
    weight_gradients.emplace_back(kept ? layer.rows : 0, layer.columns);
    bias_gradients.emplace_back(kept ? layer.bias_sets : 0, layer.rows);
  }
}

Pass::Pass(const FloatNetwork& network)
    : kernels_(kernels()),
      shape_(network.shape),
      interpolated_(padded(shape_.features() - shape_.synthesis)),
      records_(shape_),
      corners_(kPassCells * kCorners, interpolated_),
      corner_gradients_(corners_),
      activations_(kPassCells, network.activations),
      activation_gradients_(activations_),
      outputs_(kPassCells, network.layers.back().rows),
      field_gradients_(kPassCells, synthesis_columns(shape_)) {}

// Bilinear interpolation within a coarse cell is also bilinear within each of its fine cells, so the
// coarse grid is brought to the fine cells' corners once, for all positions.
template <class OnFine, class OnCoarse>
void Pass::for_each_corner(size_t tile, Matrix& corner_fields, OnFine&& on_fine, OnCoarse&& on_coarse) {
  const int fine_fields = records_.fine.columns();
  for (int i = 0; i < kTileCells * kCorners; ++i) {
    const int cell = static_cast<int>(tile) * kTileCells + i / kCorners;
    const int corner = i % kCorners;
    const int x = cell % kTileSide + corner % 2;
    const int y = cell / kTileSide % kTileSide + corner / 2;
    const int row = cell * kCorners + corner;
    on_fine(y * TileRecords::kFineSide + x,
            shape_.uniform() ? corner_fields[row] : corner_fields[cell] + corner * fine_fields);
    const float share = 1.0F / static_cast<float>((1 + x % 2) * (1 + y % 2));
    for (int v = y / 2; v <= (y + 1) / 2; ++v) {
      for (int u = x / 2; u <= (x + 1) / 2; ++u) on_coarse(v * TileRecords::kCoarseSide + u, share, row);
    }
  }
}

void Pass::gather(const PassContext& context, PassResult& result) {
  const int first_coarse = shape_.first_coarse_feature() - shape_.synthesis;
  cells_ = static_cast<int>(result.tiles.size()) * kTileCells;
  corners_.clear();
  for (size_t t = 0; t < result.tiles.size(); ++t) {
    const Tile tile = context.set.tiles[result.tiles[t]];
    records_.read(context.latents[tile.tier], tile);
    for_each_corner(
        t, shape_.uniform() ? corners_ : result.corner_fields,
        [&](int record, float* fields) {
          std::copy_n(records_.fine[record], records_.fine.columns(), fields);
        },
        [&](int record, float share, int row) {
          add_scaled(share, records_.coarse[record], records_.coarse.columns(), corners_[row] + first_coarse);
        });
  }
}

void Pass::scatter(const PassContext& context, PassResult& result) {
  if (!shape_.uniform()) {
    // In runs of positions, so that a strip of the weights stays in the cache.
    const Matrix& weights = context.network.layers[0].weights;
    const int depth = result.positions * shape_.synthesis;
    for (int first = 0; first < depth; first += 128) {
      kernels_.multiply({cells_, weights.stride(), std::min(128, depth - first),
                         result.synthesis_gradients.from().from_column(first), weights.from(first),
                         field_gradients_.from(), first == 0 ? Rows<float>{} : field_gradients_.from()});
    }
  }
  const int first_coarse = shape_.first_coarse_feature() - shape_.synthesis;
  for (size_t t = 0; t < result.tiles.size(); ++t) {
    TileRecords& records = result.record_gradients[t];
    records.fine.clear();
    records.coarse.clear();
    for_each_corner(
        t, shape_.uniform() ? corner_gradients_ : field_gradients_,
        [&](int record, const float* fields) {
          add_scaled(1, fields, records.fine.columns(), records.fine[record]);
        },
        [&](int record, float share, int row) {
          add_scaled(share, corner_gradients_[row] + first_coarse, records.coarse.columns(),
                     records.coarse[record]);
        });
  }
}

void Pass::forward(const PassContext& context, const PassResult& result, int position) {
  const Rows<float> row = activations_.from();
  const auto round = [&](int first, int width) {
    if (const Quantiser* q = context.quantiser) {
      kernels_.round_activations(row.from_column(first), cells_, width, q->low.data() + first,
                                 q->unit.data() + first, q->inverse_unit.data() + first);
    }
  };
  kernels_.interpolate(corners_[0], corner_shares(position).data(), row.from_column(shape_.synthesis), cells_,
                       interpolated_);
  round(shape_.synthesis, interpolated_);
  for (const FloatLayer& layer : context.network.layers) {
    const bool synthesis = layer.kind == LayerKind::synthesis;
    const Rows<float> out =
        layer.kind == LayerKind::output ? outputs_.from() : row.from_column(layer.first_output);
    kernels_.multiply({cells_,
                       padded(layer.rows),
                       layer.columns,
                       synthesis ? Strided(result.corner_fields.from()) : row.from_column(layer.first_input),
                       layer.transposed.from(synthesis ? position * layer.columns : 0),
                       out,
                       {layer.biases[layer.bias_sets > 1 ? position : 0], 0}});
    if (layer.kind == LayerKind::hidden && context.quantiser == nullptr)
      kernels_.rectify(out, cells_, layer.rows);
    if (layer.kind != LayerKind::output) round(layer.first_output, layer.rows);
  }
}

void Pass::loss(const PassContext& context, PassResult& result, int position) {
  const TrainingSet& set = context.set;
  const int depth = Position::of(position).depth;
  for (size_t t = 0; t < result.tiles.size(); ++t) {
    const uint32_t tile = result.tiles[t];
    const TrainingTier& tier = set.tiers[set.tiles[tile].tier];
    const float mip_weight = depth < tier.mips ? context.weights->mips[tier.first_mip + depth] : 0;
    OutputValues weights = context.weights->outputs;
    for (float& weight : weights) weight *= mip_weight;
    const Rows<float> values = outputs_.from(static_cast<int>(t) * kTileCells);
    kernels_.loss({&set.scaling, weights.data(), set.codes(tile, position), set.importance(tile, position),
                   set.outputs, values, result.squared_errors[t][depth].data()});
    if (!set.colors.empty() || !set.normals.empty())
      weigh_perceptually(set, set.codes(tile, position), values);
  }
}

void Pass::backward(const PassContext& context, PassResult& result, int position) {
  const std::vector<FloatLayer>& layers = context.network.layers;
  const Rows<float> gradients = activation_gradients_.from();
  for (size_t l = layers.size(); l-- > 0 && layers[l].kind != LayerKind::synthesis;) {
    const FloatLayer& layer = layers[l];
    const bool output = layer.kind == LayerKind::output;
    const Rows<float> from = output ? outputs_.from() : gradients.from_column(layer.first_output);
    const Rows<float> to = gradients.from_column(layer.first_input);
    if (!output)
      kernels_.gate_gradients(from, activations_.from().from_column(layer.first_output), cells_, layer.rows);
    const Rows<float> sums = result.weight_gradients[l].from();
    kernels_.multiply({layer.rows, layer.weights.stride(), cells_, Strided(from).transposed(),
                       activations_.from().from_column(layer.first_input), sums, sums});
    add_rows(from, cells_, padded(layer.rows), result.bias_gradients[l][layer.bias_sets > 1 ? position : 0]);
    // The output layer reads every activation, so it starts all of their gradients.
    kernels_.multiply({cells_, layer.weights.stride(), layer.rows, from, layer.weights.from(), to,
                       output ? Rows<float>{} : to});
  }
  kernels_.copy(gradients, cells_, shape_.synthesis,
                result.synthesis_gradients.from().from_column(position * shape_.synthesis));
  if (context.learns_latents) {
    kernels_.spread_gradients(gradients.from_column(shape_.synthesis), corner_shares(position).data(),
                              corner_gradients_[0], cells_, interpolated_);
  }
}

void Pass::train(const PassContext& context, PassResult& result) {
  for (Matrix& gradient : result.weight_gradients) gradient.clear();
  for (Matrix& gradient : result.bias_gradients) gradient.clear();
  result.squared_errors = {};
  corner_gradients_.clear();
  gather(context, result);
  for (int position = 0; position < result.positions; ++position) {
    forward(context, result, position);
    loss(context, result, position);
    backward(context, result, position);
  }
  if (context.learns_latents) scatter(context, result);
}

void Pass::measure(const PassContext& context, PassResult& result, ActivationRanges& ranges) {
  gather(context, result);
  for (int position = 0; position < result.positions; ++position) {
    forward(context, result, position);
    for (int cell = 0; cell < cells_; ++cell) {
      const TrainingTier& tier = context.set.tiers[context.set.tiles[result.tiles[cell / kTileCells]].tier];
      if (Position::of(position).depth < tier.mips) ranges.include(activations_[cell], activations_[cell]);
    }
  }
}

}  // namespace weft::encoder
