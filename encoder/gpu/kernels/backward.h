// The backward half of the pass. A block sums its parameters' gradients in registers, over all of its
// batches, and writes them once.
#ifndef WEFT_KERNELS_BACKWARD_H
#define WEFT_KERNELS_BACKWARD_H

#include "encoder/gpu/kernels/loss.h"

namespace weft_train {

// Adds what layer L sends back to 16 of its inputs.
template <int L>
WEFT_DEVICE void add_input_gradients(const Work& work, const Half* cells, int first_input,
                                     float (&sums)[kLaneSums]) {
  constexpr Layer kLayer = kLayers[L];
  const Half* weights = work.buffers.backward_weights + kLayer.weights;
  WEFT_UNROLL
  for (int k = 0; k < kLayer.rows; k += kSide) {
    add_product(sums, LinesAreRows{cells + kFirstGradient + kLayer.first_unit + k, kRow},
                Packed{weights + fragment_offset(kLayer.columns, k, first_input)});
  }
}

// Fills in the gradients of layer L's units, and of all before them. Layer 0's are the features.
template <int L = kOutputLayer - 1>
WEFT_DEVICE void propagate(const Work& work) {
  constexpr int kFirstUnit = kLayers[L].first_unit;
  constexpr int kWidth = kLayers[L + 1].first_unit - kFirstUnit;
  WEFT_NO_UNROLL
  for (int job = wave(); job < kBatchTiles * kWidth / kSide; job += kPassWaves) {
    Half* cells = work.batch.rows[job % kBatchTiles * kCells];
    const int unit = kFirstUnit + job / kBatchTiles * kSide;
    float sums[kLaneSums] = {};
    add_input_gradients<kOutputLayer>(work, cells, unit, sums);
    if constexpr (L + 1 < kOutputLayer) add_input_gradients<L + 1>(work, cells, unit - kFirstUnit, sums);
    store_halves(sums, cells + kFirstGradient + unit, kRow, kSide, [&](int cell, int i, float value) {
      if constexpr (L == 0) return clipped(value);
      const float activation = to_float(cells[cell * kRow + kFirstActivation + unit + i]);
      return activation > 0 && activation < kSaturated ? clipped(value) : 0;
    });
  }
  block_barrier();
  if constexpr (L > 0) propagate<L - 1>(work);
}

WEFT_DEVICE void store_feature_gradients(const Work& work) {
  constexpr int kChunks = kFeatures / kChunk;
  for (unsigned i = unhoisted_thread(); i < kBatchCells * kChunks; i += kPassThreads) {
    const int slot = work.first_slot + i / (kCells * kChunks);
    if (slot >= work.slots) break;
    int words[4];
    read_words(words, &work.batch.rows[i / kChunks][kFirstGradient + i % kChunks * kChunk]);
    const int first = (slot * kCellPositions + work.position) * kCells * kFeatures;
    write_words(work.buffers.feature_gradients + first + i % (kCells * kChunks) * kChunk, words);
  }
}

// The gradients of layer L's weights and of all later layers'. The waves take its fragments in turn.
template <int L = kUniform ? 1 : 0>
struct WeightGradients {
  static constexpr int kColumns = kLayers[L].columns;
  static constexpr int kFragments = kLayers[L].rows * kColumns / kFragment;
  static constexpr int kTurns = (kFragments + kPassWaves - 1) / kPassWaves;

  float sums[kTurns][kLaneSums] = {};
  WeightGradients<L + 1> later;

  static WEFT_DEVICE int row_of(int fragment) { return fragment / (kColumns / kSide) * kSide; }
  static WEFT_DEVICE int column_of(int fragment) { return fragment % (kColumns / kSide) * kSide; }

  WEFT_DEVICE void add(const Half* cells) {
    constexpr Layer kLayer = kLayers[L];
    WEFT_UNROLL
    for (int turn = 0; turn < kTurns; ++turn) {
      const int fragment = turn * kPassWaves + wave();
      if (fragment >= kFragments) break;
      add_product(sums[turn],
                  LinesAreColumns{cells + kFirstGradient + kLayer.first_unit + row_of(fragment), kRow},
                  LinesAreColumns{cells + kLayer.first_input + column_of(fragment), kRow});
    }
    later.add(cells);
  }

  WEFT_DEVICE void store(float* parameters) const {
    constexpr int kFirst = kLayers[L].weights;
    WEFT_UNROLL
    for (int turn = 0; turn < kTurns; ++turn) {
      const int fragment = turn * kPassWaves + wave();
      if (fragment >= kFragments) break;
      store_floats(sums[turn], parameters + kFirst + row_of(fragment) * kColumns + column_of(fragment),
                   kColumns);
    }
    later.store(parameters);
  }
};

template <>
struct WeightGradients<kLayerCount> {
  WEFT_DEVICE void add(const Half*) {}
  WEFT_DEVICE void store(float*) const {}
};

// The threads take the units in turn.
struct BiasGradients {
  static constexpr int kTurns = (kUnits + kPassThreads - 1) / kPassThreads;

  float sums[kTurns] = {};

  WEFT_DEVICE void add(const Half* cells) {
    WEFT_UNROLL
    for (int turn = 0; turn < kTurns; ++turn) {
      const int unit = turn * kPassThreads + thread_index();
      if (unit >= kUnits) break;
      for (int cell = 0; cell < kCells; ++cell)
        sums[turn] += to_float(cells[cell * kRow + kFirstGradient + unit]);
    }
  }

  WEFT_DEVICE void store(float* parameters) const {
    WEFT_NO_UNROLL
    for (int l = 0; l < kLayerCount; ++l) {
      const Layer& layer = kLayerTable[l];
      WEFT_UNROLL
      for (int turn = 0; turn < kTurns; ++turn) {
        const int row = turn * kPassThreads + thread_index() - layer.first_unit;
        if (row >= 0 && row < layer.rows) parameters[layer.biases + row] = sums[turn];
      }
    }
  }
};

}  // namespace weft_train

#endif  // WEFT_KERNELS_BACKWARD_H
