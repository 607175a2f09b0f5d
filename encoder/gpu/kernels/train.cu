// The trainer's kernels, for CUDA and HIP, in the order in which an epoch runs them. Every sum has one
// writer and a fixed order, so a card gives the same bits on every run.
#include "encoder/gpu/kernels/backward.h"
#include "encoder/gpu/kernels/latents.h"
#include "encoder/gpu/kernels/weights.h"

using namespace weft_train;

// For a kernel that has no use for a second block on a multiprocessor. Without being told so, NVIDIA's
// compiler spills a few registers to make room for more.
#if defined(__CUDACC__) && !defined(__HIP__)
#define WEFT_ALONE(threads) threads, 1
#else
#define WEFT_ALONE(threads) threads
#endif

// A thread for each latent.
WEFT_KERNEL(kThreads) advance_latents(const Epoch* epoch, LatentArguments grid) {
  const unsigned index = static_cast<unsigned>(block_index()) * kThreads + thread_index();
  if (index < static_cast<unsigned>(grid.width * grid.height) * grid.fields)
    advance_latent(*epoch, grid, index);
}

// A block for each fragment. It also packs the first epoch's weights.
WEFT_KERNEL(kThreads) freeze_weights(Buffers buffers) {
  const Weight weight = own_weight();
  float value = buffers.parameters[weight.index];
  const float step = buffers.weight_steps[weight.index];
  if (buffers.epoch->rounds && step > 0) {
    const float level = clamped(value / step, -kLargestWeight, kLargestWeight);
    if (is_within(level - round_even(level), buffers.epoch->freeze_distances[weight.layer])) {
      value = round_even(level) * step;
      buffers.movable[weight.index] = 0;
    }
  }
  publish(buffers, weight, value);
}

// A thread for each tile.
WEFT_KERNEL(kThreads) shuffle_tiles(Buffers buffers) {
  const int index = block_index() * kThreads + thread_index();
  if (index < buffers.tile_count)
    buffers.order[index] = buffers.tiles[shuffled(index, buffers.tile_count, buffers.epoch->order_key)];
}

// A step's first kernel: the forward and backward pass. A block for each position of each slice.
WEFT_KERNEL(kPassThreads) run_pass(Buffers buffers, int step_index) {
  WEFT_SHARED(batch, Batch);
  const Step& step = buffers.steps[step_index];
  const int position = block_index() % kCellPositions;
  Work work{buffers,
            batch,
            position,
            buffers.epoch->rounds != 0,
            buffers.order + step.first,
            position < kFirstMipPositions ? step.tiles : step.tiles_with_mips,
            block_index() / kCellPositions * kBatchTiles};
  WeightGradients<> weights;
  BiasGradients biases;
  WEFT_NO_UNROLL
  for (; work.first_slot < work.slots; work.first_slot += buffers.slices * kBatchTiles) {
    load_inputs(work);
    load_targets(work);
    block_barrier();
    run_inner_layers(work);
    run_output_layer(work);
    propagate(work);
    if (buffers.epoch->learns_latents) store_feature_gradients(work);
    WEFT_NO_UNROLL
    for (int cell = 0; cell < kBatchCells; cell += kCells) {
      weights.add(batch.rows[cell]);
      biases.add(batch.rows[cell]);
    }
    block_barrier();
  }
  float* partial = buffers.partial_gradients + block_index() * kBlockParameters;
  weights.store(partial);
  biases.store(partial);
}

// The second, which most steps leave at once. A block for each basis.
WEFT_KERNEL(WEFT_ALONE(kThreads)) refine_bases(Buffers buffers, int step_index) {
  WEFT_SHARED(memory, float[kRefinementFloats]);
  if (!buffers.steps[step_index].refreshes_bases) return;
  const Layer& layer = kLayerTable[block_index() / 2];
  const bool outputs = block_index() % 2 != 0;
  refine_basis(outputs ? output_basis(buffers, layer) : input_basis(buffers, layer),
               outputs ? layer.matrices : 1, memory);
}

// The third sums what the pass left: a block for each tile, and then blocks for the parameters.
WEFT_KERNEL(kThreads) sum_gradients(Buffers buffers, int step_index) {
  WEFT_SHARED(memory, float[kCornerFloats]);
  const Step& step = buffers.steps[step_index];
  int job = block_index();
  if (takes(job, step.tiles)) {
    collect_tile(buffers, step, job, memory);
  } else if (takes(job, (kSharedParameters * kSharedSummers + kThreads - 1) / kThreads)) {
    sum_shared_gradients(buffers, step, job, memory);
  } else {
    sum_own_gradients(buffers, step, job);
  }
}

// The fourth. A block for each run of a layer's columns, and of its matrices' rows.
WEFT_KERNEL(kRotationThreads) rotate_gradients(Buffers buffers, int step_index) {
  const Step& step = buffers.steps[step_index];
  int row = block_index() * kRotationRows;
  int l = 0;
  while (!takes(row, kLayerTable[l].columns + kLayerTable[l].matrices * kLayerTable[l].rows)) ++l;
  const Layer& layer = kLayerTable[l];
  if (takes(row, layer.columns)) {
    if (step.samples_gradient) sample_inputs(buffers, layer, row);
    return;
  }
  rotate_rows(buffers, step, layer, row / layer.rows, row % layer.rows);
  if (step.samples_gradient) sample_outputs(buffers, layer, row / layer.rows, row % layer.rows);
}

// The fifth and last. A block for each fragment.
WEFT_KERNEL(kThreads) move_weights(Buffers buffers, int step_index) {
  const Weight weight = own_weight();
  const Layer& layer = kLayerTable[weight.layer];
  const float value = buffers.parameters[weight.index];
  float change[1] = {buffers.steps[step_index].weight_decay * value};
  add_dots(change, {output_basis(buffers, layer).vectors + weight.row, layer.rows}, 0,
           {buffers.rotated_changes + weight.matrix + weight.column, layer.columns}, layer.rows);
  publish(buffers, weight, value - change[0] * buffers.movable[weight.index]);
}

// A block for each of a tier's numbers in mip_errors.
WEFT_KERNEL(kThreads) sum_errors(Buffers buffers, int first_mip, int first_tile, int tiles) {
  WEFT_SHARED(parts, float[kThreads]);
  const float* errors =
      buffers.tile_errors + static_cast<Offset>(block_index()) * buffers.tile_count + first_tile;
  float sum = 0;
  for (int i = thread_index(); i < tiles; i += kThreads) sum += errors[i];
  parts[thread_index()] = sum;
  block_barrier();
  if (thread_index() != 0) return;
  for (int i = 1; i < kThreads; ++i) sum += parts[i];
  buffers.mip_errors[first_mip * (kOutputs + 1) + block_index()] = sum;
}

// Once a run, for the quantiser: the forward pass over every tile. Its blocks are those of run_pass.
WEFT_KERNEL(WEFT_ALONE(kPassThreads)) measure_ranges(Buffers buffers) {
  WEFT_SHARED(batch, Batch);
  Work work{buffers,
            batch,
            block_index() % kCellPositions,
            false,
            buffers.tiles,
            buffers.tile_count,
            block_index() / kCellPositions * kBatchTiles};
  Range* ranges = buffers.ranges + block_index() * kActivations;
  for (int a = thread_index(); a < kActivations; a += kPassThreads) ranges[a] = {1e30F, -1e30F};
  WEFT_NO_UNROLL
  for (; work.first_slot < work.slots; work.first_slot += buffers.slices * kBatchTiles) {
    load_inputs(work);
    block_barrier();
    run_inner_layers(work);
    for (int a = thread_index(); a < kActivations; a += kPassThreads) {
      Range range = ranges[a];
      WEFT_NO_UNROLL
      for (int cell = 0; cell < kBatchCells; ++cell) {
        if (!work.counts(cell / kCells)) continue;
        const float value = to_float(batch.rows[cell][kFirstActivation + a]);
        range = {value < range.low ? value : range.low, value > range.high ? value : range.high};
      }
      ranges[a] = range;
    }
    block_barrier();
  }
}
