// The forward half of the pass. A block serves one position, so all of its cells share their weights.
// It takes a batch of tiles at a time, and their activations never leave shared memory.
#ifndef WEFT_KERNELS_FORWARD_H
#define WEFT_KERNELS_FORWARD_H

#include "encoder/gpu/kernels/network.h"

namespace weft_train {

constexpr int kPassThreads = kPassWaves * kWaveSize;
constexpr int kBatchCells = kBatchTiles * kCells;

// A cell's row: its corners' fields, its activations, and its units' gradients. The last chunk only
// spreads a fragment's rows over all banks.
constexpr int kFirstActivation = kFieldColumns;
constexpr int kFirstGradient = kFirstActivation + kActivations;
constexpr int kRow = kFirstGradient + kUnits + kChunk;

struct Batch {
  Half rows[kBatchCells][kRow];
  // A code, with its importance above it. The loss replaces it with the bits of its squared error.
  int targets[kBatchCells * kOutputs];
  float weights[kBatchTiles];  // Of each tile's mip.
};
static_assert(sizeof(Batch) <= 48 * 1024, "every card has this much shared memory for a block");

// What a block is working on.
struct Work {
  const Buffers& buffers;
  Batch& batch;
  int position;
  bool rounds;
  const TileInfo* order;  // By slot.
  int slots;
  int first_slot;  // Of the batch.

  // A batch that is short repeats the last tile, with no weight.
  WEFT_DEVICE const TileInfo& tile(int t) const {
    return order[first_slot + t < slots ? first_slot + t : slots - 1];
  }
  // Whether the tile is in the step, and has a mip at this position.
  WEFT_DEVICE bool counts(int t) const { return first_slot + t < slots && depth_of(position) < tile(t).mips; }
  WEFT_DEVICE Offset first_target(int index) const {
    return (static_cast<Offset>(index) * kCellPositions + position) * (kCells * kOutputs);
  }
  WEFT_DEVICE float rounded(float value, int activation) const {
    const Rounding r = buffers.roundings[activation];
    return clamped(round_even((value - r.low) * r.inverse_unit), 0, 255) * r.unit + r.low;
  }
};

// Copies `Count` runs of words into the batch. A thread starts all of its loads before its first store,
// so that it waits for memory only once.
template <int Count, int Words, class Load, class Place>
WEFT_DEVICE void fetch(Load load, Place place) {
  constexpr int kTurns = (Count + kPassThreads - 1) / kPassThreads;
  const unsigned thread = unhoisted_thread();
  int words[kTurns][Words];
  WEFT_UNROLL
  for (int turn = 0; turn < kTurns; ++turn) {
    const unsigned i = turn * kPassThreads + thread;
    load(Count % kPassThreads == 0 || i < Count ? i : 0, words[turn]);
  }
  WEFT_UNROLL
  for (int turn = 0; turn < kTurns; ++turn) {
    const unsigned i = turn * kPassThreads + thread;
    if (Count % kPassThreads == 0 || i < Count) write_words(place(i), words[turn]);
  }
}

WEFT_DEVICE void load_corner_fields(const Work& work) {
  constexpr unsigned kChunks = kFineWidth / kChunk;
  const auto load = [&](unsigned i, int(&words)[4]) {
    const unsigned cell = i / (4 * kChunks);
    const unsigned corner = i / kChunks % 4;
    const TileInfo& tile = work.tile(cell / kCells);
    const Offset record = tile.fine_columns[cell % kFineSpan + corner % 2] +
                          tile.fine_rows[cell % kCells / kFineSpan + corner / 2];
    load_words(words, work.buffers.seen_fine + record * kFineWidth + i % kChunks * kChunk);
  };
  fetch<kBatchCells * 4 * kChunks, 4>(
      load, [&](unsigned i) { return &work.batch.rows[i / (4 * kChunks)][i % (4 * kChunks) * kChunk]; });
}

template <int Span, int Width>
WEFT_DEVICE void interpolate(const Work& work, const Half* seen, int first_feature) {
  for (unsigned i = unhoisted_thread(); i < kBatchCells * Width / 2; i += kPassThreads) {
    const int cell = i / (Width / 2);
    const int field = i % (Width / 2) * 2;
    const TileInfo& tile = work.tile(cell / kCells);
    const int* columns = Span == kFineSpan ? tile.fine_columns : tile.coarse_columns;
    const int* rows = Span == kFineSpan ? tile.fine_rows : tile.coarse_rows;
    const int x = cell % kFineSpan * Span / kFineSpan;
    const int y = cell % kCells / kFineSpan * Span / kFineSpan;
    const Point point = point_of<Span>(cell % kCells, work.position);
    float low = 0;
    float high = 0;
    WEFT_UNROLL
    for (int corner = 0; corner < 4; ++corner) {
      const Offset record = columns[x + corner % 2] + rows[y + corner / 2];
      const int word = load_word(seen + record * Width + field);
      low += point.share(corner) * low_half(word);
      high += point.share(corner) * high_half(word);
    }
    const int feature = first_feature + field;
    if (work.rounds) {
      low = work.rounded(low, feature);
      high = work.rounded(high, feature + 1);
    }
    write_words(&work.batch.rows[cell][kFirstActivation + feature], {pack_halves(low, high)});
  }
}

WEFT_DEVICE void load_inputs(const Work& work) {
  if constexpr (kUniform) {
    interpolate<kFineSpan, kFineWidth>(work, work.buffers.seen_fine, 0);
  } else {
    load_corner_fields(work);
  }
  interpolate<kCoarseSpan, kCoarseWidth>(work, work.buffers.seen_coarse, kFirstCoarseFeature);
  const int i = thread_index();
  if (kFirstCoarseFeature + kCoarseWidth < kFeatures && i < kBatchCells)
    write_words(&work.batch.rows[i][kFirstActivation + kFeatures - kChunk], {0, 0, 0, 0});
}

// Runs layer L, and leaves finish(cell, row, value) in each cell's row, from `first_column` on.
template <int L, int Rows, class Finish>
WEFT_DEVICE void run_layer(const Work& work, int first_column, Finish finish) {
  constexpr Layer kLayer = kLayers[L];
  const int own = work.position * kOwnParameters;
  const Half* weights = work.buffers.forward_weights + kLayer.weights + (kLayer.matrices > 1 ? own : 0);
  const float* biases = work.buffers.parameters + kLayer.biases + (kLayer.bias_sets > 1 ? own : 0);
  WEFT_NO_UNROLL
  for (int job = wave(); job < kBatchTiles * kLayer.rows / kSide; job += kPassWaves) {
    const int first_cell = job % kBatchTiles * kCells;
    const int first_row = job / kBatchTiles * kSide;
    Half* cells = work.batch.rows[first_cell];
    float sums[kLaneSums];
    WEFT_UNROLL
    for (int i = 0; i < kLaneSums; ++i) sums[i] = biases[first_row + sum_column(i)];
    WEFT_UNROLL
    for (int k = 0; k < kLayer.columns; k += kSide) {
      add_product(sums, LinesAreRows{cells + kLayer.first_input + k, kRow},
                  Packed{weights + fragment_offset(kLayer.columns, first_row, k)});
    }
    store_halves(
        sums, cells + first_column + first_row, kRow, Rows % kSide == 0 ? kSide : Rows - first_row,
        [&](int cell, int row, float value) { return finish(first_cell + cell, first_row + row, value); });
  }
  block_barrier();
}

// Fills in the activations, from layer L on.
template <int L = kUniform ? 1 : 0>
WEFT_DEVICE void run_inner_layers(const Work& work) {
  if constexpr (L < kOutputLayer) {
    constexpr int kFirstUnit = kLayers[L].first_unit;
    // Synthesis stops short of its padding, where the coarse features are.
    constexpr int kRows = L == 0 ? kSynthesis : kLayers[L].rows;
    run_layer<L, kRows>(work, kFirstActivation + kFirstUnit, [&](int, int row, float value) {
      if (work.rounds) return work.rounded(value, kFirstUnit + row);
      return L == 0 ? value : clamped(value, 0, kUnitCeiling);
    });
    run_inner_layers<L + 1>(work);
  }
}

}  // namespace weft_train

#endif  // WEFT_KERNELS_FORWARD_H
