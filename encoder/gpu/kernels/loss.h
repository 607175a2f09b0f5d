// From the outputs to their gradients, as the CPU's loss kernel and weigh_perceptually() do it.
#ifndef WEFT_KERNELS_LOSS_H
#define WEFT_KERNELS_LOSS_H

#include "encoder/gpu/kernels/forward.h"

namespace weft_train {

constexpr int kFirstOutputGradient = kFirstGradient + kActivations;

// A rare gradient that FP16 cannot hold is clipped, since an infinite one would end the run.
WEFT_DEVICE float clipped(float gradient) { return clamped(gradient, -65504.0F, 65504.0F); }

// Where a tile's codes for the block's position start, as [output][cell].
WEFT_DEVICE Offset first_target(const TeamWork& work, int tile) {
  return (static_cast<Offset>(tile) * kCellPositions + work.position) * (kCells * kOutputs);
}

// An output's codes, by cell. They wait where the inner layers' gradients will go.
WEFT_DEVICE Half* kept_codes(const TeamWork& work, unsigned output) {
  static_assert(kActivations >= kMostOutputs, "a row has room for two outputs' codes");
  return work.cells + (output % kSide * kRow + kFirstGradient + output / kSide * kCells);
}

WEFT_DEVICE void load_codes(const TeamWork& work) {
  const unsigned short* codes = work.buffers.codes + first_target(work, work.tile.index);
  share_in_team<kOutputs * kCells / kChunk>([&](unsigned i) {
    int words[4];
    load_words(words, codes + i * kChunk);
    write_words(kept_codes(work, i * kChunk / kCells) + i * kChunk % kCells, words);
  });
}

WEFT_DEVICE float output_error(const Targets& targets, int output, float value, float code) {
  const float error = value - (code * targets.scale + targets.offsets[output]);
  const float min_code = targets.min_codes[output];
  const float max_code = targets.max_codes[output];
  // The decoder clamps, so overshooting a value at the end of its range is free.
  return code == (error < 0 ? min_code : max_code) ? 0 : error;
}

WEFT_DEVICE void weigh_triple(const TeamWork& work, int cell, const Triple& triple) {
  Half* gradient = work.cells + cell * kRow + kFirstOutputGradient + triple.first;
  float axis[3];
  float length = 0;
  float overlap = 0;
  WEFT_UNROLL
  for (int i = 0; i < 3; ++i) {
    axis[i] = triple.is_normal
                  ? static_cast<float>(kept_codes(work, triple.first + i)[cell]) * (2.0F / 65535) - 1
                  : triple.axis[i];
    length += axis[i] * axis[i];
    overlap += axis[i] * to_float(gradient[i]);
  }
  if (length < kShortestSquaredAxis) return;
  const float extra = (triple.along - triple.across) * overlap / length;
  WEFT_UNROLL
  for (int i = 0; i < 3; ++i)
    gradient[i] = to_half(clipped(triple.across * to_float(gradient[i]) + extra * axis[i]));
}

// Turns a lane's values into their gradients, and their errors into squares, by the importance of each.
WEFT_DEVICE void weigh_samples(const TeamWork& work, int unit, float (&values)[kLaneSums],
                               float (&errors)[kLaneSums]) {
  const Targets& targets = work.buffers.targets[work.fresh];
  const unsigned char* importances = work.buffers.importance + first_target(work, work.tile.importance);
  WEFT_UNROLL
  for (int i = 0; i < kLaneSums; ++i) {
    const int output = unit + sum_column(i);
    const int importance = output < kOutputs ? importances[output * kCells + sum_row(i)] : 0;
    const float code = kept_codes(work, output)[sum_row(i)];
    const float margin = code == targets.min_codes[output]   ? kPlateauOvershoot
                         : code == targets.max_codes[output] ? -kPlateauOvershoot
                                                             : 0;
    const float speck = output_error(targets, output, values[i] + margin * targets.scale, code);
    const bool flat = kTiled && importance == kOnPlateau;
    const float weighted =
        flat ? errors[i] : errors[i] * (static_cast<float>(importance) * (1.0F / kFullImportance));
    values[i] = flat ? weighted + work.buffers.epoch[work.fresh].speck_weight * speck : weighted;
    errors[i] *= weighted;
  }
}

// Leaves the outputs' gradients in the cells' rows, and their squared errors in slot_errors.
WEFT_DEVICE void run_output_layer(const TeamWork& work) {
  const Targets& targets = work.buffers.targets[work.fresh];
  const Epoch& epoch = work.buffers.epoch[work.fresh];
  const float mip_weight =
      work.counts() ? epoch.mip_weights[work.tile.first_mip + depth_of(work.position)] : 0;
  float* totals = work.buffers.slot_errors + (work.slot * kCellPositions + work.position) * kOutputs;
  static_assert(Units<kLayers[kOutputLayer].rows>::kRun >= kOutputs, "the outputs are one run");
  auto sums = run_layer<kOutputLayer>(work);
  sums.for_each([&](int turn, int unit) {
    float(&values)[kLaneSums] = sums.values[turn];
    float errors[kLaneSums];
    WEFT_UNROLL
    for (int i = 0; i < kLaneSums; ++i) {
      // Padding finds any bits here, and has no weight.
      const int output = unit + sum_column(i);
      errors[i] = output_error(targets, output, values[i], kept_codes(work, output)[sum_row(i)]);
    }
    if (work.tile.importance >= 0) {
      weigh_samples(work, unit, values, errors);
    } else {
      WEFT_UNROLL
      for (int i = 0; i < kLaneSums; ++i) {
        values[i] = errors[i];
        errors[i] *= errors[i];
      }
    }
    WEFT_UNROLL
    for (int i = 0; i < kLaneSums; ++i) {
      values[i] = clipped(values[i] * (epoch.output_weights[unit + sum_column(i)] * mip_weight));
    }
    store_halves(values, work.cells + kFirstOutputGradient + unit, kRow);
    store_column_totals(errors, totals + unit, work.is_spare ? 0 : kOutputs - unit);
  });
  team_barrier();
  if (targets.triple_count == 0) return;
  WEFT_NO_UNROLL
  for (int i = team_thread(); i < kCells * targets.triple_count; i += kTeamThreads)
    weigh_triple(work, i % kCells, targets.triples[i / kCells]);
  team_barrier();
}

}  // namespace weft_train

#endif  // WEFT_KERNELS_LOSS_H
