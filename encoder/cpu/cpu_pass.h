// The forward and backward pass over a few tiles, a position at a time. Activations are [unit][cell].
#pragma once

#include <functional>
#include <span>

#include "encoder/cpu/cpu_latents.h"
#include "encoder/cpu/pass_kernels.h"
#include "encoder/cpu/position_sample.h"
#include "encoder/train/backend.h"

namespace weft::encoder {

// What the passes of one step share, and do not change.
struct PassContext {
  const TrainingSet& set;
  const FloatNetwork& network;
  const std::vector<TierState>& latents;
  const LossWeights* weights = nullptr;
  const Quantiser* quantiser = nullptr;  // Null to leave activations in float.
  bool learns_latents = true;
  float speck_weight = 0;
};

// One pass's tiles, and what it leaves for the end of the step.
struct PassResult {
  explicit PassResult(const FloatNetwork& network);

  // Adds one matrix's gradient, and its biases', to arrays that are shaped as the layer's.
  void add_gradients(const FloatNetwork& network, int layer, int matrix, Matrix& weights,
                     Matrix& biases) const;

  // Of synthesis, that the pass needs. They are padded as a Matrix's.
  [[nodiscard]] int columns() const {
    return std::min(corner_fields.stride(), padded(container::kCorners * fields));
  }

  // Tiles come in a random order, so their records are never in the cache.
  void prefetch_records(const PassContext& context, RecordUse use) const;
  // Another thread may have made it, and its cache is far away.
  void prefetch_synthesis_gradients(int matrix) const;

  std::span<const uint32_t> tiles;
  PositionSample positions;
  int fields;  // Those after these are absent from all of the tiles' records.
  // The synthesis gradient is too large to keep for each pass, so its two factors are kept instead.
  Matrix corner_fields;                  // [cell][column]
  Matrix synthesis_gradients;            // [position * features + feature][cell]
  std::vector<Matrix> weight_gradients;  // For each of the other layers.
  std::vector<Matrix> bias_gradients;
  std::vector<TileRecords> record_gradients;
  std::array<std::array<OutputValues, container::kMaxTierMips>, kPassTiles> squared_errors{};
};

// One thread's working memory.
class Pass {
 public:
  explicit Pass(const FloatNetwork& network);

  void train(const PassContext& context, PassResult& result);
  // Widens `ranges` to the activations of the result's tiles.
  void measure(const PassContext& context, PassResult& result, ActivationRanges& ranges);

  // Rows for one position: the activations, and the loss's first and second derivatives for each output.
  struct Evaluation {
    int position;
    const float* activations;
    const float* slopes;
    const float* curvatures;
  };
  // Goes forward at each of the result's positions, in their order.
  void evaluate(const PassContext& context, PassResult& result,
                const std::function<void(const Evaluation&)>& visit);
  // Gives, as [output][cell], the squared errors of one of those tiles over all the positions.
  void sum_cell_errors(int tile, float* errors) const;

 private:
  // A position's rows: its activations, then the gradients of its units and of its outputs.
  [[nodiscard]] float* activations(int slot, int first = 0) { return slots_[slot] + first * kPassCells; }
  [[nodiscard]] float* gradients(int slot, const FloatLayer& layer);

  void gather(const PassContext& context, PassResult& result);
  void undo_synthesis(const PassContext& context, const PassResult& result);
  void scatter(const PassContext& context, PassResult& result);
  void round(const PassContext& context, int slot, int first, int rows);
  void synthesise(const PassContext& context, const PassResult& result);
  void forward(const PassContext& context, int slot, int position);
  void loss(const PassContext& context, const PassResult& result, int slot, int position,
            float* curvatures = nullptr);
  void backward(const PassContext& context, PassResult& result, int slot, int position);
  void sum_gradients(const PassContext& context, PassResult& result);
  void sum_errors(PassResult& result, int outputs) const;

  const PassKernels& kernels_;
  const container::Shape& shape_;
  int activation_count_;
  int first_unit_;
  int interpolated_;  // The features that are.
  TileRecords records_;
  Matrix fields_;           // [column][cell]
  Matrix field_gradients_;  // [cell][column]
  // [interpolated feature][tile][corner][cell]: values going forward, gradients coming back.
  Matrix corners_, corner_gradients_;
  Matrix slots_;  // One for each position of a pass.
  Matrix interpolated_gradients_;
  Matrix curvatures_;
  Matrix record_sums_;  // [field][record]
  Matrix squares_;      // [tile * mips + mip][output][cell]
};

}  // namespace weft::encoder
