// From the outputs to their gradients, as the CPU's loss kernel and weigh_perceptually() do it.
#ifndef WEFT_KERNELS_LOSS_H
#define WEFT_KERNELS_LOSS_H

#include "encoder/gpu/kernels/forward.h"

namespace weft_train {

constexpr int kFirstOutputGradient = kFirstGradient + kActivations;

// A rare gradient that FP16 cannot hold is clipped, since an infinite one would end the run.
WEFT_DEVICE float clipped(float gradient) { return clamped(gradient, -65504.0F, 65504.0F); }

WEFT_DEVICE void load_targets(const Work& work) {
  constexpr unsigned kTilePairs = kCells * kOutputs / 2;
  const auto load = [&](unsigned pair, int(&words)[2]) {
    const TileInfo& tile = work.tile(pair / kTilePairs);
    const unsigned within = pair % kTilePairs * 2;
    const unsigned codes = load_word(work.buffers.codes + work.first_target(tile.index) + within);
    WEFT_UNROLL
    for (int j = 0; j < 2; ++j) {
      const int importance = tile.importance < 0
                                 ? kFullImportance
                                 : work.buffers.importance[work.first_target(tile.importance) + within + j];
      words[j] = static_cast<int>(codes >> 16 * j & 0xFFFF) | importance << 16;
    }
  };
  fetch<kBatchTiles * kTilePairs, 2>(load, [&](unsigned pair) { return &work.batch.targets[2 * pair]; });
  if (const int t = thread_index(); t < kBatchTiles) {
    const int mip = work.tile(t).first_mip + depth_of(work.position);
    work.batch.weights[t] = work.counts(t) ? work.buffers.epoch->mip_weights[mip] : 0;
  }
}

WEFT_DEVICE float output_gradient(const Work& work, int cell, int output, float value) {
  const Targets& targets = *work.buffers.targets;
  int& target = work.batch.targets[cell * kOutputs + output];
  const auto code = static_cast<float>(target & 0xFFFF);
  float error = value - (code * targets.scale + targets.offsets[output]);
  const float min_code = targets.min_codes[output];
  const float max_code = targets.max_codes[output];
  // The decoder clamps, so overshooting a value at the end of its range is free.
  if (code == (error < 0 ? min_code : max_code)) error = 0;
  const float weighted = error * (static_cast<float>(target >> 16) * (1.0F / kFullImportance));
  target = float_bits(weighted * error);
  return clipped(weighted * work.buffers.epoch->output_weights[output] * work.batch.weights[cell / kCells]);
}

WEFT_DEVICE void weigh_triple(const Work& work, int cell, const Triple& triple) {
  const unsigned short* codes = work.buffers.codes + work.first_target(work.tile(cell / kCells).index) +
                                cell % kCells * kOutputs + triple.first;
  Half* gradient = &work.batch.rows[cell][kFirstOutputGradient + triple.first];
  float axis[3];
  float length = 0;
  float overlap = 0;
  WEFT_UNROLL
  for (int i = 0; i < 3; ++i) {
    axis[i] = triple.is_normal ? static_cast<float>(codes[i]) * (2.0F / 65535) - 1 : triple.axis[i];
    length += axis[i] * axis[i];
    overlap += axis[i] * to_float(gradient[i]);
  }
  if (length < kShortestSquaredAxis) return;
  const float extra = (triple.along - triple.across) * overlap / length;
  WEFT_UNROLL
  for (int i = 0; i < 3; ++i)
    gradient[i] = to_half(clipped(triple.across * to_float(gradient[i]) + extra * axis[i]));
}

WEFT_DEVICE void store_errors(const Work& work) {
  for (unsigned i = unhoisted_thread(); i < kBatchTiles * kOutputs; i += kPassThreads) {
    const int t = i / kOutputs;
    const int output = i % kOutputs;
    if (work.first_slot + t >= work.slots) break;
    float squares = 0;
    for (int cell = t * kCells; cell < (t + 1) * kCells; ++cell)
      squares += bits_float(work.batch.targets[cell * kOutputs + output]);
    work.buffers.slot_errors[((work.first_slot + t) * kCellPositions + work.position) * kOutputs + output] =
        squares;
  }
}

WEFT_DEVICE void run_output_layer(const Work& work) {
  constexpr int kRows = kLayers[kOutputLayer].rows;
  run_layer<kOutputLayer, kRows>(work, kFirstOutputGradient, [&](int cell, int output, float value) {
    return output < kOutputs ? output_gradient(work, cell, output, value) : 0;
  });
  store_errors(work);
  const Targets& targets = *work.buffers.targets;
  if (targets.triple_count == 0) return;
  for (int i = unhoisted_thread(); i < kBatchCells * targets.triple_count; i += kPassThreads)
    weigh_triple(work, i % kBatchCells, targets.triples[i / kBatchCells]);
  block_barrier();
}

}  // namespace weft_train

#endif  // WEFT_KERNELS_LOSS_H
