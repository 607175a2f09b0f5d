#include "encoder/cpu/cpu_pass.h"

#include <numeric>

#include "encoder/train/perception.h"

namespace weft::encoder {
namespace {

using container::kCorners;
using container::kMaxTierMips;
using container::kPositions;
using container::LayerKind;
using container::Position;

constexpr int kTileCorners = kCorners * kTileCells;

constexpr auto kCornerShares = [] {
  std::array<std::array<float, kCorners>, kPositions> shares{};
  for (int position = 0; position < kPositions; ++position) {
    const float u = static_cast<float>(Position::of(position).centre_x()) / 8;
    const float v = static_cast<float>(Position::of(position).centre_y()) / 8;
    shares[position] = {(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v};
  }
  return shares;
}();

// Bilinear interpolation within a coarse cell is also bilinear within each of its fine cells, so an
// interpolated grid is brought to the fine cells' corners once, for all positions.
struct RecordShares {
  // `side` is the number of the grid's records along a tile.
  explicit RecordShares(int side)
      : to_corners(side * side, kTileCorners), to_records(kTileCorners, side * side) {
    const auto share = [&](int corner, int record) {
      const float place = static_cast<float>(corner * (side - 1)) / kTileSide;
      return std::max(0.0F, 1 - std::abs(place - static_cast<float>(record)));
    };
    for (int record = 0; record < side * side; ++record) {
      for (int i = 0; i < kTileCorners; ++i) {
        const int corner = i / kTileCells;
        const int cell = i % kTileCells;
        to_corners[record][i] = to_records[i][record] = share(cell % kTileSide + corner % 2, record % side) *
                                                        share(cell / kTileSide + corner / 2, record / side);
      }
    }
  }

  Matrix to_corners;
  Matrix to_records;
};

// Calls visit(records, their shares, their first interpolated feature).
template <class Visit>
void for_each_interpolated(const container::Shape& shape, TileRecords& records, const Visit& visit) {
  static const RecordShares fine(TileRecords::kFineSide);
  static const RecordShares coarse(TileRecords::kCoarseSide);
  if (shape.uniform()) visit(records.fine, fine, 0);
  if (shape.coarse.count > 0) visit(records.coarse, coarse, shape.first_coarse_feature() - shape.synthesis);
}

// Calls visit(the left of two neighbouring records, their place in a tile's rows of corner fields).
template <class Visit>
void for_each_corner_pair(RecordBlock& records, Rows<float> corner_fields, const Visit& visit) {
  for (int cell = 0; cell < kTileCells; ++cell) {
    const int record = cell / kTileSide * TileRecords::kFineSide + cell % kTileSide;
    visit(records[record], corner_fields[cell]);
    visit(records[record + TileRecords::kFineSide], corner_fields[cell] + 2 * records.fields());
  }
}

// For a tiled shape, a cell's row has each field's four corners in turn.
void interleave_corners(const RecordBlock& records, int fields, Rows<float> rows) {
  for (int cell = 0; cell < kTileCells; ++cell) {
    const float* above = records[cell / kTileSide * TileRecords::kFineSide + cell % kTileSide];
    const int next = records.fields();
    const float* below = above + TileRecords::kFineSide * next;
    float* __restrict row = rows[cell];
    for (int f = 0; f < fields; ++f) {
      row[kCorners * f] = above[f];
      row[kCorners * f + 1] = above[next + f];
      row[kCorners * f + 2] = below[f];
      row[kCorners * f + 3] = below[next + f];
    }
  }
}

void add_interleaved_corners(Rows<const float> rows, int fields, RecordBlock& records) {
  for (int i = 0; i < kTileCorners; ++i) {
    const int cell = i / kCorners;
    const int corner = i % kCorners;
    float* __restrict record =
        records[(cell / kTileSide + corner / 2) * TileRecords::kFineSide + cell % kTileSide + corner % 2];
    const float* row = rows[cell] + corner;
    for (int f = 0; f < fields; ++f) record[f] += row[kCorners * f];
  }
}

int synthesis_columns(const container::Shape& shape) {
  return shape.uniform() ? 0 : kCorners * shape.fine.fields();
}

// An odd number of cache lines apart, the slots' rows fall in different sets of the cache.
int slot_floats(const FloatNetwork& network) {
  const int units = network.activations - padded(network.shape.features());
  return ((network.activations + units + network.layers.back().rows) | 1) * kPassCells;
}

}  // namespace

PassResult::PassResult(const FloatNetwork& network)
    : fields(network.shape.fine.fields()),
      corner_fields(kPassCells, synthesis_columns(network.shape)),
      synthesis_gradients(kPositions * network.shape.synthesis, kPassCells),
      record_gradients(kPassTiles, TileRecords(network.shape)) {
  for (const FloatLayer& layer : network.layers) {
    weight_gradients.emplace_back(layer.kind == LayerKind::synthesis ? 0 : layer.rows, layer.columns);
    bias_gradients.emplace_back(layer.bias_sets, layer.rows);
  }
}

void PassResult::add_gradients(const FloatNetwork& network, int layer, int matrix, Matrix& weights,
                               Matrix& biases) const {
  const Kernels& k = kernels();
  if (network.layers[layer].kind != LayerKind::synthesis) {
    k.add(weight_gradients[layer][0], weights.values().size(), weights[0]);
    k.add(bias_gradients[layer][0], biases.values().size(), biases[0]);
  } else if (positions.has(matrix)) {
    const int rows = network.shape.synthesis;
    const Rows<float> sums = weights.from(matrix * rows);
    k.multiply({rows, columns(), static_cast<int>(tiles.size()) * kTileCells,
                synthesis_gradients.from(matrix * rows), corner_fields.from(), sums, sums});
    k.add(bias_gradients[layer][matrix], rows, biases[matrix]);
  }
}

void PassResult::prefetch_records(const PassContext& context, RecordUse use) const {
  for (const uint32_t index : tiles) {
    const TrainingTile tile = context.set.tiles[index];
    context.latents[tile.tier].prefetch(tile, use);
  }
}

void PassResult::prefetch_synthesis_gradients(int matrix) const {
  const int rows = synthesis_gradients.rows() / kPositions;
  if (positions.has(matrix)) prefetch(synthesis_gradients[matrix * rows], rows * kPassCells);
}

Pass::Pass(const FloatNetwork& network)
    : kernels_(pass_kernels()),
      shape_(network.shape),
      activation_count_(network.activations),
      first_unit_(padded(shape_.features())),
      interpolated_(shape_.features() - shape_.synthesis),
      records_(shape_),
      fields_(padded(synthesis_columns(shape_)), kPassCells),
      field_gradients_(kPassCells, synthesis_columns(shape_)),
      corners_(interpolated_, kPassTiles * kTileCorners),
      corner_gradients_(corners_),
      slots_(kPositions, slot_floats(network)),
      interpolated_gradients_(interpolated_, kPassCells),
      curvatures_(network.layers.back().rows, kPassCells),
      record_sums_(interpolated_, TileRecords::kFineSide * TileRecords::kFineSide),
      squares_(kPassTiles * kMaxTierMips, network.layers.back().rows * kTileCells) {}

float* Pass::gradients(int slot, const FloatLayer& layer) {
  const int unit = layer.kind == LayerKind::output ? activation_count_ : layer.first_output;
  return activations(slot, activation_count_ + unit - first_unit_);
}

void Pass::gather(const PassContext& context, PassResult& result) {
  const Kernels& k = kernels();
  result.prefetch_records(context, RecordUse::read);
  const int columns = std::min(result.columns(), result.corner_fields.columns());
  for (int t = 0; t < kPassTiles; ++t) {
    // A short pass repeats its last tile, and gives the repeats no loss.
    if (t < std::ssize(result.tiles)) {
      const TrainingTile tile = context.set.tiles[result.tiles[t]];
      records_.read(context.latents[tile.tier], tile);
    }
    for_each_interpolated(shape_, records_, [&](RecordBlock& records, const RecordShares& shares, int first) {
      k.multiply({records.fields(), kTileCorners, shares.to_corners.rows(),
                  Strided(records.from()).transposed(), shares.to_corners.from(),
                  corners_.from(first).from_column(t * kTileCorners)});
    });
    const Rows<float> rows = result.corner_fields.from(t * kTileCells);
    if (shape_.tiled) {
      interleave_corners(records_.fine, columns / kCorners, rows);
    } else if (!shape_.uniform()) {
      for_each_corner_pair(records_.fine, rows, [&](const float* pair, float* fields) {
        std::copy_n(pair, 2 * records_.fine.fields(), fields);
      });
    }
  }
  k.transpose(result.corner_fields.from(), kPassCells, columns, fields_.from());
}

// In runs of positions that are long enough to pay for their sums, and stay in the cache.
void Pass::undo_synthesis(const PassContext& context, const PassResult& result) {
  constexpr int kLongestRun = 64;
  container::List<int, kPositions> firsts;
  for (int position = 0; position < kPositions; ++position) {
    if (result.positions.has(position)) firsts.push(position * shape_.synthesis);
  }
  const int run = std::max(1, kLongestRun / shape_.synthesis);
  for (int i = 0; i < firsts.count; i += run) {
    kernels().multiply({kPassCells, result.columns(), shape_.synthesis,
                        Strided(result.synthesis_gradients.from()).transposed(),
                        context.network.layers[0].weights.from(), field_gradients_.from(),
                        i == 0 ? Rows<float>{} : field_gradients_.from(),
                        std::span(&firsts[i], std::min(run, firsts.count - i))});
  }
}

void Pass::scatter(const PassContext& context, PassResult& result) {
  const Kernels& k = kernels();
  if (!shape_.uniform()) undo_synthesis(context, result);
  for (int t = 0; t < std::ssize(result.tiles); ++t) {
    TileRecords& gradients = result.record_gradients[t];
    for_each_interpolated(
        shape_, gradients, [&](RecordBlock& records, const RecordShares& shares, int first) {
          k.multiply({records.fields(), shares.to_records.stride(), kTileCorners,
                      corner_gradients_.from(first).from_column(t * kTileCorners), shares.to_records.from(),
                      record_sums_.from()});
          k.transpose(record_sums_.from(), records.fields(), shares.to_records.columns(), records.from());
        });
    if (shape_.uniform()) continue;
    gradients.fine.clear();
    const Rows<float> rows = field_gradients_.from(t * kTileCells);
    if (shape_.tiled) {
      add_interleaved_corners(rows, result.fields, gradients.fine);
    } else {
      for_each_corner_pair(gradients.fine, rows, [&](float* pair, const float* fields) {
        k.add(fields, 2 * gradients.fine.fields(), pair);
      });
    }
  }
}

void Pass::round(const PassContext& context, int slot, int first, int rows) {
  if (const Quantiser* q = context.quantiser) {
    kernels_.round_activations(activations(slot, first), rows, q->low.data() + first, q->unit.data() + first,
                               q->inverse_unit.data() + first);
  }
}

// All positions go before the other layers, so that the fields stay in the cache.
void Pass::synthesise(const PassContext& context, const PassResult& result) {
  if (shape_.uniform()) return;
  const PositionSample& positions = result.positions;
  const FloatLayer& layer = context.network.layers[0];
  for (int slot = 0; slot < positions.count; ++slot) {
    kernels_.apply({layer.rows, kCorners * result.fields, layer.weights.from(positions[slot] * layer.rows),
                    fields_[0], activations(slot), layer.biases[positions[slot]]});
  }
}

void Pass::forward(const PassContext& context, int slot, int position) {
  kernels_.interpolate(corners_[0], kCornerShares[position].data(), activations(slot, shape_.synthesis),
                       interpolated_);
  round(context, slot, 0, shape_.synthesis + interpolated_);
  for (const FloatLayer& layer : context.network.layers) {
    if (layer.kind == LayerKind::synthesis) continue;
    const bool hidden = layer.kind == LayerKind::hidden;
    kernels_.apply({.rows = layer.rows,
                    .depth = layer.columns,
                    .weights = layer.weights.from(),
                    .in = activations(slot, layer.first_input),
                    .out = hidden ? activations(slot, layer.first_output) : gradients(slot, layer),
                    .biases = layer.biases[layer.bias_sets > 1 ? position : 0],
                    .rectifies = hidden});
    if (hidden) round(context, slot, layer.first_output, layer.rows);
  }
}

void Pass::loss(const PassContext& context, const PassResult& result, int slot, int position,
                float* curvatures) {
  const TrainingSet& set = context.set;
  const int depth = Position::of(position).depth;
  PositionImportance importance;
  for (int t = 0; t < kPassTiles; ++t) {
    const bool repeated = t >= std::ssize(result.tiles);
    const uint32_t tile = repeated ? result.tiles.back() : result.tiles[t];
    const TrainingTier& tier = set.tiers[set.tiles[tile].tier];
    float weight = repeated || depth >= tier.mips ? 0 : context.weights->mips[tier.first_mip + depth];
    if (depth == 0) weight *= static_cast<float>(result.positions.thinning.first_mip);
    float* values = gradients(slot, context.network.layers.back()) + t * kTileCells;
    kernels_.loss({&set.scaling, context.weights->outputs.data(), weight, set.codes(tile, position),
                   set.importance(tile, position, importance), set.outputs, values,
                   squares_[t * kMaxTierMips + depth], context.speck_weight,
                   curvatures != nullptr ? curvatures + t * kTileCells : nullptr});
    if (!set.colors.empty() || !set.normals.empty())
      weigh_perceptually(set, set.codes(tile, position), {values, kPassCells});
  }
}

void Pass::backward(const PassContext& context, PassResult& result, int slot, int position) {
  const std::vector<FloatLayer>& layers = context.network.layers;
  const FloatLayer& output = layers.back();
  // An activation is read by the output layer, and by the hidden layer `next` if there is one.
  const auto bring_back = [&](int first, int rows, const FloatLayer& next, float* to, const float* gates) {
    const auto from = [&](const FloatLayer& layer) {
      return LayerProduct{rows, layer.rows,
                          Strided(layer.weights.from().from_column(first - layer.first_input)).transposed(),
                          gradients(slot, layer), to};
    };
    LayerProduct last = from(output);
    if (&next != &output) {
      kernels_.apply(last);
      last = from(next);
      last.adds = true;
    }
    last.gates = gates;
    kernels_.apply(last);
  };
  const size_t first_hidden = shape_.uniform() ? 0 : 1;
  for (size_t l = layers.size() - 1; l-- > first_hidden;) {
    bring_back(layers[l].first_output, layers[l].rows, layers[l + 1], gradients(slot, layers[l]),
               activations(slot, layers[l].first_output));
  }
  if (!shape_.uniform()) {
    float* synthesis = result.synthesis_gradients[position * shape_.synthesis];
    bring_back(0, shape_.synthesis, layers[first_hidden], synthesis, nullptr);
    kernels_.sum_gradient(
        {shape_.synthesis, 0, 1, {synthesis, 0}, {}, {}, result.bias_gradients[0][position]});
  }
  if (!context.learns_latents) return;
  bring_back(shape_.synthesis, interpolated_, layers[first_hidden], interpolated_gradients_[0], nullptr);
  kernels_.spread_gradients(interpolated_gradients_[0], kCornerShares[position].data(), corner_gradients_[0],
                            interpolated_);
}

void Pass::sum_gradients(const PassContext& context, PassResult& result) {
  for (size_t l = shape_.uniform() ? 0 : 1; l < context.network.layers.size(); ++l) {
    const FloatLayer& layer = context.network.layers[l];
    Matrix& biases = result.bias_gradients[l];
    kernels_.sum_gradient({layer.rows,
                           container::round_up(layer.columns, 4),
                           result.positions.for_shared_layers,
                           {gradients(0, layer), slots_.stride()},
                           {activations(0, layer.first_input), slots_.stride()},
                           result.weight_gradients[l].from(),
                           biases[0]});
    if (layer.bias_sets > 1) {
      biases.clear();
      for (int slot = 0; slot < result.positions.for_shared_layers; ++slot)
        kernels_.sum_gradient(
            {layer.rows, 0, 1, {gradients(slot, layer), 0}, {}, {}, biases[result.positions[slot]]});
    }
    for (Matrix* sums : {&result.weight_gradients[l], &biases}) {
      for (float& sum : sums->values()) sum *= static_cast<float>(result.positions.thinning.shared_layers);
    }
  }
}

void Pass::sum_errors(PassResult& result, int outputs) const {
  result.squared_errors = {};
  for (int t = 0; t < std::ssize(result.tiles); ++t) {
    for (int depth = 0; depth < result.positions.mips; ++depth) {
      const float* squares = squares_[t * kMaxTierMips + depth];
      for (int o = 0; o < outputs; ++o, squares += kTileCells) {
        result.squared_errors[t][depth][o] =
            std::accumulate(squares, squares + kTileCells, 0.0F) *
            static_cast<float>(depth == 0 ? result.positions.thinning.first_mip : 1);
      }
    }
  }
}

void Pass::train(const PassContext& context, PassResult& result) {
  squares_.clear();
  corner_gradients_.clear();
  gather(context, result);
  synthesise(context, result);
  for (int slot = 0; slot < result.positions.count; ++slot) {
    const int position = result.positions[slot];
    for (const uint32_t tile : result.tiles)
      prefetch(context.set.codes(tile, position), context.set.outputs * kTileCells);
    forward(context, slot, position);
    loss(context, result, slot, position);
    backward(context, result, slot, position);
    // While those positions are still near in the cache.
    if (slot + 1 == result.positions.for_shared_layers) sum_gradients(context, result);
  }
  sum_errors(result, context.set.outputs);
  if (context.learns_latents) scatter(context, result);
}

void Pass::evaluate(const PassContext& context, PassResult& result,
                    const std::function<void(const Evaluation&)>& visit) {
  squares_.clear();
  gather(context, result);
  const FloatLayer& layer = context.network.layers[0];
  for (const int position : result.positions) {
    kernels_.apply({layer.rows, kCorners * result.fields, layer.weights.from(position * layer.rows),
                    fields_[0], activations(0), layer.biases[position]});
    forward(context, 0, position);
    loss(context, result, 0, position, curvatures_[0]);
    visit({position, activations(0), gradients(0, context.network.layers.back()), curvatures_[0]});
  }
}

void Pass::sum_cell_errors(int tile, float* errors) const {
  std::fill_n(errors, squares_.columns(), 0.0F);
  for (int depth = 0; depth < kMaxTierMips; ++depth)
    kernels().add(squares_[tile * kMaxTierMips + depth], squares_.columns(), errors);
}

void Pass::measure(const PassContext& context, PassResult& result, ActivationRanges& ranges) {
  gather(context, result);
  synthesise(context, result);
  Matrix cells(kPassCells, activation_count_);
  for (int slot = 0; slot < result.positions.count; ++slot) {
    const int position = result.positions[slot];
    forward(context, slot, position);
    kernels().transpose({activations(slot), kPassCells}, activation_count_, kPassCells, cells.from());
    for (int cell = 0; cell < std::ssize(result.tiles) * kTileCells; ++cell) {
      const TrainingTier& tier = context.set.tiers[context.set.tiles[result.tiles[cell / kTileCells]].tier];
      if (Position::of(position).depth < tier.mips) ranges.include(cells[cell], cells[cell]);
    }
  }
}

}  // namespace weft::encoder
