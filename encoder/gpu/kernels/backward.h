// The backward half of the pass. A block sums its parameters' gradients in registers, over all of its
// batches, and writes them once.
#ifndef WEFT_KERNELS_BACKWARD_H
#define WEFT_KERNELS_BACKWARD_H

#include "encoder/gpu/kernels/loss.h"

namespace weft_train {

// Adds what layer L sends back to its inputs, from `first_input` on.
template <int L, int Width>
WEFT_DEVICE void add_input_gradients(const TeamWork& work, int first_input, Units<Width>& sums) {
  constexpr Layer kLayer = kLayers[L];
  constexpr int kColumns = kLayer.columns;
  sums.template add_products<kLayer.rows>(
      work.cells + kFirstGradient + kLayer.first_unit,
      work.buffers.backward_weights + work.fresh + kLayer.weights,
      [&](int unit, int k) { return fragment_offset(kColumns, k, first_input + unit); });
}

// Fills in the gradients of layer L's units, and of all before them. Layer 0's are the features.
// It ends with a barrier for the whole block.
template <int L = kOutputLayer - 1>
WEFT_DEVICE void propagate(const TeamWork& work) {
  constexpr int kFirstUnit = kLayers[L].first_unit;
  constexpr int kWidth = kLayers[L + 1].first_unit - kFirstUnit;
  WEFT_UNROLL
  for (int first = 0; first < kWidth; first += Units<kWidth>::kRun) {
    Units<kWidth> sums{first};
    add_input_gradients<kOutputLayer>(work, kFirstUnit, sums);
    if constexpr (L + 1 < kOutputLayer) add_input_gradients<L + 1>(work, 0, sums);
    sums.for_each([&](int turn, int unit) {
      float(&values)[kLaneSums] = sums.values[turn];
      WEFT_UNROLL
      for (float& value : values) value = clipped(value);
      if constexpr (L > 0) {
        float activations[kLaneSums];
        read_halves(activations, work.cells + kFirstActivation + kFirstUnit + unit, kRow);
        WEFT_UNROLL
        for (int i = 0; i < kLaneSums; ++i)
          values[i] = activations[i] > 0 && activations[i] < kSaturated ? values[i] : 0;
      }
      store_halves(values, work.cells + kFirstGradient + kFirstUnit + unit, kRow);
    });
  }
  if constexpr (L > 0) {
    team_barrier();
    propagate<L - 1>(work);
  } else {
    block_barrier();
  }
}

WEFT_DEVICE void store_feature_gradients(const TeamWork& work) {
  constexpr unsigned kChunks = kFeatures / kChunk;
  Half* first =
      work.buffers.feature_gradients + (work.slot * kCellPositions + work.position) * kCells * kFeatures;
  share_in_team<kCells * kChunks>([&](unsigned i) {
    int words[4];
    read_words(words, work.cells + (i / kChunks * kRow + kFirstGradient + i % kChunks * kChunk));
    write_words(first + i * kChunk, words);
  });
}

// How many of a block's waves go down a grid of fragments, with the rest across, so that each has the fewest.
WEFT_DEVICE constexpr int waves_down(int down, int across) {
  int best = 1;
  for (int waves = 2; waves <= kPassWaves; waves *= 2) {
    if (runs_of(waves, down) * runs_of(kPassWaves / waves, across) <=
        runs_of(best, down) * runs_of(kPassWaves / best, across))
      best = waves;
  }
  return best;
}

// The gradients of layer L's parameters, and of all later layers'. The biases are one more column of
// fragments, whose input is the ones. A wave whose turn falls outside the grid repeats its edge, and
// stores nothing.
template <int L = kUniform ? 1 : 0>
struct ParameterGradients {
  static constexpr int kRows = kLayers[L].rows;
  static constexpr int kColumns = kLayers[L].columns;
  static constexpr int kWavesDown = waves_down(kRows / kSide, kColumns / kSide + 1);
  static constexpr int kWavesAcross = kPassWaves / kWavesDown;
  static constexpr int kDown = runs_of(kWavesDown * kSide, kRows);
  static constexpr int kAcross = runs_of(kWavesAcross * kSide, kColumns + kSide);

  float sums[kDown][kAcross][kLaneSums] = {};
  ParameterGradients<L + 1> later;

  static WEFT_DEVICE int row_of(int turn, unsigned own) {
    return (turn * kWavesDown + own % kWavesDown) * kSide;
  }
  static WEFT_DEVICE int column_of(int turn, unsigned own) {
    return (turn * kWavesAcross + own / kWavesDown % kWavesAcross) * kSide;
  }

  WEFT_DEVICE void add(const Half* cells, unsigned own) {
    constexpr Layer kLayer = kLayers[L];
    WEFT_UNROLL
    for (int i = 0; i < kDown; ++i) {
      const int row = row_of(i, own) < kRows ? row_of(i, own) : 0;
      const auto left = left_operand(SharedColumns{{cells + kFirstGradient + kLayer.first_unit + row, kRow}});
      WEFT_UNROLL
      for (int j = 0; j < kAcross; ++j) {
        const int input = column_of(j, own) < kColumns ? kLayer.first_input + column_of(j, own) : kOnes;
        add_product(sums[i][j], left, right_operand(SharedColumns{{cells + input, kRow}}));
      }
    }
    later.add(cells, own);
  }

  WEFT_DEVICE void store(float* parameters) const {
    const unsigned own = wave();
    constexpr Layer kLayer = kLayers[L];
    WEFT_UNROLL
    for (int i = 0; i < kDown; ++i) {
      if (row_of(i, own) >= kRows) break;
      WEFT_UNROLL
      for (int j = 0; j < kAcross; ++j) {
        if (column_of(j, own) < kColumns) {
          store_floats(sums[i][j],
                       parameters + kLayer.weights + row_of(i, own) * kColumns + column_of(j, own), kColumns);
        } else if (column_of(j, own) == kColumns) {
          store_first_column(sums[i][j], parameters + kLayer.biases + row_of(i, own));
        }
      }
    }
    later.store(parameters);
  }
};

template <>
struct ParameterGradients<kLayerCount> {
  WEFT_DEVICE void add(const Half*, unsigned) {}
  WEFT_DEVICE void store(float*) const {}
};

}  // namespace weft_train

#endif  // WEFT_KERNELS_BACKWARD_H
