// The weights' step, as WeightOptimiser takes it: Adam in each layer's bases. Momentum is kept outside
// them, and rotated beside the gradient, so that new bases need no further work.
#ifndef WEFT_KERNELS_WEIGHTS_H
#define WEFT_KERNELS_WEIGHTS_H

#include "encoder/gpu/kernels/bases.h"

namespace weft_train {

WEFT_DEVICE void accept_gradient(const Buffers& buffers, const Step& step, int index, float sum,
                                 bool is_bias) {
  const float gradient = buffers.movable[index] * sum * buffers.epoch->inverse_loss_scale;
  const float momentum = blended(buffers.momentum[index], gradient, step.adam.momentum_decay);
  buffers.gradients[index] = gradient;
  buffers.momentum[index] = momentum;
  if (!is_bias) return;
  const float variance = blended(buffers.variance[index], gradient * gradient, step.adam.variance_decay);
  buffers.variance[index] = variance;
  buffers.parameters[index] -= adam_change(step.adam, momentum, variance);
}

WEFT_DEVICE void sum_own_gradients(const Buffers& buffers, const Step& step, int job) {
  const int index = job * kThreads + thread_index();
  if (index >= kCellPositions * kOwnParameters) return;
  const int position = index / kOwnParameters;
  const int own = index % kOwnParameters;
  float sum = 0;
  for (int block = position; block < buffers.slices * kCellPositions; block += kCellPositions)
    sum += buffers.partial_gradients[block * kBlockParameters + kSharedParameters + own];
  accept_gradient(buffers, step, kSharedParameters + index, sum, own >= kOwnWeights);
}

WEFT_DEVICE void sum_shared_gradients(const Buffers& buffers, const Step& step, int job, float* parts) {
  constexpr int kWidth = kThreads / kSharedSummers;
  const int index = job * kWidth + thread_index() % kWidth;
  float sum = 0;
  if (index < kSharedParameters) {
    for (int block = thread_index() / kWidth; block < buffers.slices * kCellPositions;
         block += kSharedSummers)
      sum += buffers.partial_gradients[block * kBlockParameters + index];
  }
  parts[thread_index()] = sum;
  block_barrier();
  if (thread_index() >= kWidth || index >= kSharedParameters) return;
  for (int i = kWidth; i < kThreads; i += kWidth) sum += parts[thread_index() + i];
  accept_gradient(buffers, step, index, sum, index >= kSharedWeights);
}

// Takes a few rows of one matrix into both bases, through Adam, and back out of the inputs' basis.
// Leaving the outputs' basis needs every row, so it waits for the next kernel.
WEFT_DEVICE void rotate_rows(const Buffers& buffers, const Step& step, const Layer& layer, int matrix,
                             int row) {
  constexpr int kRows = kRotationRows;
  WEFT_SHARED(moments, float[kWidestBasis * 2 * kRows]);  // [column][gradients, then momentum]
  WEFT_SHARED(changes, float[kWidestBasis * kRows]);
  const int columns = layer.columns;
  const int first = layer.weights + matrix * kOwnParameters;
  const Basis inputs = input_basis(buffers, layer);
  const Strided outputs{output_basis(buffers, layer).vectors + row * layer.rows, 1};
  for (int i = thread_index(); i < 2 * columns; i += kRotationThreads) {
    const int kind = i < columns ? 0 : 1;
    const int column = i - kind * columns;
    float sums[kRows] = {};
    add_dots(sums, outputs, layer.rows,
             {(kind ? buffers.momentum : buffers.gradients) + first + column, columns}, layer.rows);
    WEFT_UNROLL
    for (int r = 0; r < kRows; ++r) moments[(2 * column + kind) * kRows + r] = sums[r];
  }
  block_barrier();
  for (int column = thread_index(); column < columns; column += kRotationThreads) {
    float sums[2 * kRows] = {};
    add_dots(sums, {moments, 2 * kRows}, 1, {inputs.transposed() + column, columns}, columns);
    WEFT_UNROLL
    for (int r = 0; r < kRows; ++r) {
      float& variance = buffers.variance[first + (row + r) * columns + column];
      variance = blended(variance, sums[r] * sums[r], step.adam.variance_decay);
      changes[column * kRows + r] = adam_change(step.adam, sums[kRows + r], variance);
    }
  }
  block_barrier();
  for (int column = thread_index(); column < columns; column += kRotationThreads) {
    float sums[kRows] = {};
    add_dots(sums, {changes, kRows}, 1, {inputs.vectors + column, columns}, columns);
    WEFT_UNROLL
    for (int r = 0; r < kRows; ++r) buffers.rotated_changes[first + (row + r) * columns + column] = sums[r];
  }
}

WEFT_DEVICE void sample_outputs(const Buffers& buffers, const Layer& layer, int matrix, int row) {
  const float* gradient = buffers.gradients + layer.weights + matrix * kOwnParameters;
  float* scatter = output_basis(buffers, layer).scatter(matrix) + row * layer.rows;
  for (int i = thread_index(); i < kRotationRows * layer.rows; i += kRotationThreads) {
    float sum[1] = {};
    add_dots(sum, {gradient + (row + i / layer.rows) * layer.columns, 1}, 0,
             {gradient + i % layer.rows * layer.columns, 1}, layer.columns);
    scatter[i] += sum[0];
  }
}

WEFT_DEVICE void sample_inputs(const Buffers& buffers, const Layer& layer, int row) {
  float* scatter = input_basis(buffers, layer).scatter() + row * layer.columns;
  for (int column = thread_index(); column < layer.columns; column += kRotationThreads) {
    float sums[kRotationRows] = {};
    for (int matrix = 0; matrix < layer.matrices; ++matrix) {
      const float* gradient = buffers.gradients + layer.weights + matrix * kOwnParameters;
      add_dots(sums, {gradient + row, layer.columns}, 1, {gradient + column, layer.columns}, layer.rows);
    }
    WEFT_UNROLL
    for (int r = 0; r < kRotationRows; ++r) scatter[r * layer.columns + column] += sums[r];
  }
}

// One thread's weight, in a kernel that has a block for each fragment of every matrix.
struct Weight {
  int layer;
  int matrix;  // Where it starts, among the parameters.
  int row;
  int column;
  int index;
};

WEFT_DEVICE Weight own_weight() {
  int job = block_index();
  int l = 0;
  while (!takes(job, kLayerTable[l].matrices * kLayerTable[l].rows * kLayerTable[l].columns / kFragment)) ++l;
  const Layer& layer = kLayerTable[l];
  const int across = layer.columns / kSide;
  const int down = layer.rows / kSide;
  const int matrix = layer.weights + job / across / down * kOwnParameters;
  const int row = job / across % down * kSide + thread_index() / kSide;
  const int column = job % across * kSide + thread_index() % kSide;
  return {l, matrix, row, column, matrix + row * layer.columns + column};
}

// Stores a block's weights, and the operands that the passes read.
WEFT_DEVICE void publish(const Buffers& buffers, const Weight& weight, float value) {
  static_assert(kThreads == kFragment, "a thread has one weight");
  WEFT_SHARED(fragment, Half[kFragment]);
  buffers.parameters[weight.index] = value;
  fragment[thread_index()] = to_half(value);
  block_barrier();
  const int first =
      weight.matrix + fragment_offset(kLayerTable[weight.layer].columns, weight.row / kSide * kSide,
                                      weight.column / kSide * kSide);
  if (wave() == 0) pack(LinesAreRows{fragment, kSide}, buffers.forward_weights + first);
  if (wave() == 1) pack(LinesAreColumns{fragment, kSide}, buffers.backward_weights + first);
}

}  // namespace weft_train

#endif  // WEFT_KERNELS_WEIGHTS_H
