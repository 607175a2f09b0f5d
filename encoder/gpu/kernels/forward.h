// The forward half of the pass, for one team's tile.
#ifndef WEFT_KERNELS_FORWARD_H
#define WEFT_KERNELS_FORWARD_H

#include "encoder/gpu/kernels/batch.h"

namespace weft_train {

WEFT_DEVICE float rounded(const TeamWork& work, float value, int activation) {
  const Rounding r = (work.buffers.roundings + work.fresh)[activation];
  return clamped(round_even((value - r.low) * r.inverse_unit), 0, 255) * r.unit + r.low;
}

WEFT_DEVICE void load_corner_fields(const TeamWork& work) {
  constexpr int kCorners = 4 * kCells;
  // Where a team has more threads than there are corners, several share a record.
  constexpr int kSharers = runs_of(kCorners, kTeamThreads);
  share_in_team<kCorners * kSharers>([&](unsigned i) {
    const int cell = i % kCells;
    const int corner = i / kCells % 4;
    const int first = i / kCorners * kChunk;
    const int record = work.tile.fine_columns[cell % kFineSpan + corner % 2] +
                       work.tile.fine_rows[cell / kFineSpan + corner / 2];
    const Half* from = work.buffers.seen_fine + static_cast<Offset>(record) * kFineWidth + first;
    Half* to = work.cells + (cell * kRow + corner * kFineWidth + first);
    WEFT_UNROLL
    for (int field = 0; field < kFineWidth; field += kSharers * kChunk) {
      if (first + field >= kFineWidth) break;
      int words[4];
      load_words(words, from + field);
      write_words(to + field, words);
    }
  });
}

template <int Span, int Width>
WEFT_DEVICE void interpolate(const TeamWork& work, const Half* seen, int first_feature) {
  constexpr int kRun = 4;
  share_in_team<kCells * Width / kRun>([&](unsigned i) {
    const int cell = i % kCells;
    const int field = i / kCells * kRun;
    const int* columns = Span == kFineSpan ? work.tile.fine_columns : work.tile.coarse_columns;
    const int* rows = Span == kFineSpan ? work.tile.fine_rows : work.tile.coarse_rows;
    const int x = cell % kFineSpan * Span / kFineSpan;
    const int y = cell / kFineSpan * Span / kFineSpan;
    const Point point = point_of<Span>(cell, work.position);
    float values[kRun] = {};
    WEFT_UNROLL
    for (int corner = 0; corner < 4; ++corner) {
      const int record = columns[x + corner % 2] + rows[y + corner / 2];
      int words[kRun / 2];
      load_words(words, seen + static_cast<Offset>(record) * Width + field);
      WEFT_UNROLL
      for (int j = 0; j < kRun; ++j)
        values[j] += point.share(corner) * (j % 2 ? high_half(words[j / 2]) : low_half(words[j / 2]));
    }
    const int feature = first_feature + field;
    if (work.rounds) {
      WEFT_UNROLL
      for (int j = 0; j < kRun; ++j) values[j] = rounded(work, values[j], feature + j);
    }
    write_words(work.cells + (cell * kRow + kFirstActivation + feature),
                {pack_halves(values[0], values[1]), pack_halves(values[2], values[3])});
  });
}

WEFT_DEVICE void load_inputs(const TeamWork& work) {
  if constexpr (kUniform) {
    interpolate<kFineSpan, kFineWidth>(work, work.buffers.seen_fine, 0);
  } else {
    load_corner_fields(work);
  }
  interpolate<kCoarseSpan, kCoarseWidth>(work, work.buffers.seen_coarse, kFirstCoarseFeature);
  team_barrier();
}

template <int L>
WEFT_DEVICE Units<kLayers[L].rows> run_layer(const TeamWork& work, int first_unit = 0) {
  constexpr Layer kLayer = kLayers[L];
  const int own = work.position * kOwnParameters + work.fresh;
  const Half* weights =
      work.buffers.forward_weights + (kLayer.matrices > 1 ? own : work.fresh) + kLayer.weights;
  const float* biases = work.buffers.parameters + (kLayer.bias_sets > 1 ? own : work.fresh) + kLayer.biases;
  Units<kLayer.rows> sums{first_unit};
  sums.for_each([&](int turn, int unit) {
    WEFT_UNROLL
    for (int i = 0; i < kLaneSums; ++i) sums.values[turn][i] = biases[unit + sum_column(i)];
  });
  constexpr int kColumns = kLayer.columns;
  sums.template add_products<kColumns>(work.cells + kLayer.first_input, weights,
                                       [](int unit, int k) { return fragment_offset(kColumns, unit, k); });
  return sums;
}

// Fills in the activations, from layer L on.
template <int L = kUniform ? 1 : 0>
WEFT_DEVICE void run_inner_layers(const TeamWork& work) {
  if constexpr (L < kOutputLayer) {
    constexpr int kFirstUnit = kLayers[L].first_unit;
    // Synthesis stops short of its padding, where the coarse features are.
    constexpr int kRows = L == 0 ? kSynthesis : kLayers[L].rows;
    WEFT_UNROLL
    for (int first = 0; first < kRows; first += Units<kLayers[L].rows>::kRun) {
      auto sums = run_layer<L>(work, first);
      sums.for_each([&](int turn, int unit) {
        float(&values)[kLaneSums] = sums.values[turn];
        if (work.rounds) {
          WEFT_UNROLL
          for (int i = 0; i < kLaneSums; ++i)
            values[i] = rounded(work, values[i], kFirstUnit + unit + sum_column(i));
        } else if constexpr (L > 0) {
          WEFT_UNROLL
          for (float& value : values) value = clamped(value, 0, kUnitCeiling);
        }
        store_halves(values, work.cells + kFirstActivation + kFirstUnit + unit, kRow,
                     kRows % kSide == 0 ? kSide : kRows - unit);
      });
    }
    team_barrier();
    run_inner_layers<L + 1>(work);
  }
}

}  // namespace weft_train

#endif  // WEFT_KERNELS_FORWARD_H
