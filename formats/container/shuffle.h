// The orders in which GPUs want a weight set's bytes. docs/format.md defines them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace weft_device {

enum Layout { kDot4, kCooperativeVector, kMma, kMfma, kWmmaGfx11, kWmmaGfx12, kLayouts };

constexpr int kMostPlanes = 4;
constexpr int kMostOutputs = 32;
constexpr int kBlockSide = 16;

constexpr int rounded_up(int value, int multiple) { return (value + multiple - 1) / multiple * multiple; }

// Columns that one vector feeds. Each run is padded on its own, so no vector has to be realigned.
struct Run {
  int count;
  bool per_corner;  // Four corners in turn, of `count` columns each.

  constexpr int columns() const { return per_corner ? 4 * count : count; }
};

struct LayerRuns {
  int rows;
  int columns;  // Of the row-major form. Those after the last run multiply zeros.
  int matrices;
  int bias_sets;
  int run_count;
  Run runs[16];
  // Where the row-major form has columns that multiply zeros: before this run, and how many.
  int gap_before_run;
  int gap;
  // A tiled shape's synthesis has no runs. Its columns are the four corners of each slot of each plane.
  int tiled_slots = 0;
  int tiled_planes = 0;
};

// The last layer makes the outputs.
struct NetworkRuns {
  int count;
  LayerRuns layers[5];
};

struct PlaneSplit {
  uint8_t bytes, slots;  // 0 after a grid's last plane. A tiled grid has one, of 0 bytes.
};
using Grids = PlaneSplit[2][kMostPlanes];  // The fine one, then the coarse one.

// The layers that docs/format.md gives a shape.
inline NetworkRuns material_network(const Grids& grids, int synthesis, const int* hidden, int layers,
                                    int outputs, int tiled_planes = 0) {
  constexpr int kPositions = 21;
  NetworkRuns network{};
  const auto add_run = [](LayerRuns& layer, Run run) {
    if (run.count > 0) layer.runs[layer.run_count++] = run;
    layer.columns += run.columns();
  };
  int fields[2]{};
  LayerRuns fine{synthesis, 0, kPositions, kPositions, 0, {}, 0, 0};
  for (int p = 0; p < kMostPlanes; ++p) {
    for (int slot = 0; slot < grids[0][p].slots; ++slot) add_run(fine, {grids[0][p].bytes, true});
    for (int grid = 0; grid < 2; ++grid) fields[grid] += grids[grid][p].bytes * grids[grid][p].slots;
  }
  if (tiled_planes > 0) {
    fine.tiled_slots = grids[0][0].slots;
    fine.tiled_planes = tiled_planes;
    fine.columns = 4 * fine.tiled_slots * tiled_planes;
  }
  if (synthesis > 0) network.layers[network.count++] = fine;

  LayerRuns last{outputs, 0, 1, 1, 0, {}, 0, 0};
  add_run(last, {synthesis > 0 ? synthesis : fields[0], false});
  add_run(last, {fields[1], false});
  last.gap_before_run = last.run_count;
  last.gap = rounded_up(last.columns, 4) - last.columns;
  last.columns += last.gap;
  for (int l = 0; l < layers; ++l) {
    LayerRuns layer = l == 0 ? last : LayerRuns{0, hidden[l - 1], 1, 1, 1, {{hidden[l - 1], false}}, 0, 0};
    layer.rows = hidden[l];
    layer.bias_sets = network.count == 0 ? kPositions : 1;
    network.layers[network.count++] = layer;
    add_run(last, {hidden[l], false});
  }
  network.layers[network.count++] = last;
  return network;
}

// Where a layer lies in a shuffled weight set. Only `end` depends on the number of outputs, or of
// a tiled shape's planes: their weights come last, each plane's after those of the planes before.
struct Placement {
  Layout layout;
  bool by_rows;
  int width;  // Columns, with padding.
  int matrices;
  int bias_sets;
  int height;  // Rows, with padding.
  int biases;
  int rescales;
  int roundings;
  int weights;
  int end;
  int tiled_slots;

  constexpr bool in_blocks() const { return layout >= kMma; }
  constexpr int padded(Run run) const { return rounded_up(run.columns(), in_blocks() ? kBlockSide : 4); }
  // Lanes at different positions read neighbouring bytes.
  constexpr int bias(int set, int row) const {
    return biases + (row / 4 * bias_sets + set) * 16 + row % 4 * 4;
  }
  constexpr int rescale(int matrix, int row) const {
    return rescales + (row / 4 * matrices + matrix) * 16 + row % 4 * 4;
  }
  constexpr int rounding(int matrix, int row) const { return rescale(matrix, row) - rescales + roundings; }
  constexpr int weight(int matrix, int row, int k) const {
    if (tiled_slots > 0) return tiled_weight(matrix, row, k);
    if (in_blocks()) {
      const int block = (matrix * height + row) / kBlockSide * (width / kBlockSide) + k / kBlockSide;
      return weights + block * kBlockSide * kBlockSide + in_block(row % kBlockSide, k % kBlockSide);
    }
    if (by_rows) return weights + (matrix * height + row) * width + k;
    return weights + ((row / 4 * (width / 4) + k / 4) * matrices + matrix) * 16 + row % 4 * 4 + k % 4;
  }
  // A block holds one slot of four planes.
  constexpr int tiled_weight(int matrix, int row, int k) const {
    if (!in_blocks())
      return weights + ((k / 4 * (height / 4) + row / 4) * matrices + matrix) * 16 + row % 4 * 4 + k % 4;
    const int group = k / kBlockSide / tiled_slots;
    const int block = ((group * matrices + matrix) * height + row) / kBlockSide * tiled_slots +
                      k / kBlockSide % tiled_slots;
    return weights + block * kBlockSide * kBlockSide + in_block(row % kBlockSide, k % kBlockSide);
  }
  // Each lane's share lies together, and the rows are ordered so that a lane's sums are the very
  // units that it must supply to the next product.
  constexpr int in_block(int row, int k) const {
    if (layout == kMma) return (4 * (row / 4 * 2 + row % 2) + k / 4) * 8 + row / 2 % 2 * 4 + k % 4;
    if (layout == kMfma) return (row + 16 * (k / 4)) * 4 + k % 4;
    if (layout == kWmmaGfx12) return (row + 16 * (k / 8)) * 8 + k % 8;
    return (row % 8 * 2 + row / 8) * 16 + k;
  }
};

// As if a tiled shape had no planes.
constexpr Placement place_in_order(const NetworkRuns& network, int index, Layout layout) {
  const LayerRuns& layer = network.layers[index];
  const bool last = index == network.count - 1;
  Placement at{};
  at.layout = layout;
  at.by_rows = last || layout == kCooperativeVector;
  at.matrices = layer.matrices;
  at.bias_sets = layer.bias_sets;
  for (int r = 0; r < layer.run_count; ++r) at.width += at.padded(layer.runs[r]);
  if (at.by_rows) at.width = rounded_up(at.width, 16);
  at.height = rounded_up(layer.rows, at.in_blocks() ? kBlockSide : at.by_rows && last ? 1 : 4);
  const int room = last ? kMostOutputs : at.height;
  at.biases = index == 0 ? 0 : place_in_order(network, index - 1, layout).end;
  at.rescales = at.biases + 4 * room * layer.bias_sets;
  at.roundings = at.rescales + 4 * room * layer.matrices;
  at.weights = rounded_up(at.roundings + 4 * room * layer.matrices, 64);
  at.end = rounded_up(at.weights + layer.matrices * at.height * at.width, 64);
  return at;
}

constexpr Placement place(const NetworkRuns& network, int index, Layout layout) {
  const LayerRuns& layer = network.layers[index];
  Placement at = place_in_order(network, index, layout);
  if (layer.tiled_slots == 0) return at;
  const Placement last = place_in_order(network, network.count - 1, layout);
  at.tiled_slots = layer.tiled_slots;
  at.width = 4 * layer.tiled_slots * rounded_up(layer.tiled_planes, at.in_blocks() ? 4 : 1);
  at.weights = rounded_up(last.weights + kMostOutputs * last.width, 64);
  at.end = rounded_up(at.weights + layer.matrices * at.height * at.width, 64);
  return at;
}

constexpr size_t shuffled_size(const NetworkRuns& network, Layout layout) {
  int end = 0;
  for (int index = 0; index < network.count; ++index) {
    if (const Placement at = place(network, index, layout); at.end > end) end = at.end;
  }
  return static_cast<size_t>(end);
}

// Calls visit(row-major column, padded column) for each column that an input feeds.
template <class Visit>
void for_each_column(const LayerRuns& layer, const Placement& at, Visit visit) {
  for (int column = 0, slots = layer.tiled_slots; column < 4 * slots * layer.tiled_planes; ++column) {
    const int plane = column / 4 / slots;
    visit(column, at.in_blocks() ? (plane / 4 * slots + column / 4 % slots) * 16 + column % 4 * 4 + plane % 4
                                 : column);
  }
  for (int r = 0, column = 0, k = 0; r < layer.run_count; k += at.padded(layer.runs[r++])) {
    const Run run = layer.runs[r];
    if (r == layer.gap_before_run) column += layer.gap;
    for (int i = 0; i < run.columns(); ++i, ++column) {
      // A lane then reads one corner's record whole.
      const int byte = i % run.count;
      visit(column,
            k + (run.per_corner && at.in_blocks() ? byte / 4 * 16 + i / run.count * 4 + byte % 4 : i));
    }
  }
}

// Calls visit(row-major offset, shuffled offset) for each byte that decoding reads. Returns the
// size of the row-major form.
template <class Visit>
size_t for_each_byte(const NetworkRuns& network, Layout layout, Visit visit) {
  int start = 0;
  for (int index = 0; index < network.count; ++index) {
    const LayerRuns& layer = network.layers[index];
    const Placement at = place(network, index, layout);
    const int all_rows = layer.matrices * layer.rows;
    for_each_column(layer, at, [&](int column, int k) {
      for (int i = 0; i < all_rows; ++i)
        visit(start + i * layer.columns + column, at.weight(i / layer.rows, i % layer.rows, k));
    });
    start += rounded_up(all_rows * layer.columns, 16);
    for (int i = 0; i < 4 * layer.bias_sets * layer.rows; ++i)
      visit(start + i, at.bias(i / 4 / layer.rows, i / 4 % layer.rows) + i % 4);
    start += rounded_up(4 * layer.bias_sets * layer.rows, 16);
    // The halves swap, as a shift instruction reads its count from the lowest bits.
    for (int i = 0; i < 4 * all_rows; ++i)
      visit(start + i, at.rescale(i / 4 / layer.rows, i / 4 % layer.rows) + (i + 2) % 4);
    start += rounded_up(4 * all_rows, 16);
  }
  return static_cast<size_t>(start);
}

inline size_t row_major_size(const NetworkRuns& network) {
  return for_each_byte(network, kDot4, [](int, int) {});
}

// Calls visit(shuffled offset, byte) for all that is not padding.
template <class Visit>
void for_each_shuffled(const NetworkRuns& network, Layout layout, const uint8_t* row_major, Visit visit) {
  Placement places[5]{};
  for (int index = 0; index < network.count; ++index) places[index] = place(network, index, layout);
  for_each_byte(network, layout, [&](int from, int to) {
    visit(to, row_major[from]);
    if (to % 4 != 1) return;
    for (const Placement& at : places) {
      if (to < at.rescales || to >= at.roundings) continue;
      // What is added before the second shift. Loading it is cheaper than working it out for each texel.
      const uint32_t rounding = 1U << (row_major[from] & 31) >> 1;
      for (int i = 0; i < 4; ++i)
        visit(to - 1 + i + at.roundings - at.rescales, static_cast<uint8_t>(rounding >> 8 * i));
    }
  });
}

inline void shuffle(const NetworkRuns& network, Layout layout, const uint8_t* row_major, uint8_t* shuffled) {
  std::memset(shuffled, 0, shuffled_size(network, layout));
  for_each_shuffled(network, layout, row_major, [&](int to, uint8_t byte) { shuffled[to] = byte; });
}

// Bytes that decoding never reads come back as zeros.
inline void unshuffle(const NetworkRuns& network, Layout layout, const uint8_t* shuffled,
                      uint8_t* row_major) {
  std::memset(row_major, 0, row_major_size(network));
  for_each_byte(network, layout, [&](int to, int from) { row_major[to] = shuffled[from]; });
}

}  // namespace weft_device
