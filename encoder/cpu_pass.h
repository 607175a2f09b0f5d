// The forward and backward pass over a few tiles. Activations are [cell][unit], so every product
// runs its vectors along units, and no sum's order depends on their width.
#pragma once

#include <span>

#include "encoder/backend.h"
#include "encoder/cpu_latents.h"

namespace weft::encoder {

// Small enough that one position's activations stay in the first-level cache.
inline constexpr int kPassTiles = 3;
inline constexpr int kPassCells = kPassTiles * kTileCells;

// What the passes of one step share, and do not change.
struct PassContext {
  const TrainingSet& set;
  const FloatNetwork& network;
  const std::vector<TierState>& latents;
  const LossWeights* weights = nullptr;
  const Quantiser* quantiser = nullptr;  // Null to leave activations in float.
  bool learns_latents = true;
};

// One pass's tiles, and what it leaves for the end of the step.
struct PassResult {
  explicit PassResult(const FloatNetwork& network);

  std::span<const uint32_t> tiles;
  int positions = container::kPositions;
  // The synthesis gradient is too large to keep for each pass, so its two factors are kept instead.
  Matrix corner_fields;                  // [cell][corner * fields + field]
  Matrix synthesis_gradients;            // [cell][position * features + feature]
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

 private:
  void gather(const PassContext& context, PassResult& result);
  void scatter(const PassContext& context, PassResult& result);
  void forward(const PassContext& context, const PassResult& result, int position);
  void loss(const PassContext& context, PassResult& result, int position);
  void backward(const PassContext& context, PassResult& result, int position);
  template <class OnFine, class OnCoarse>
  void for_each_corner(size_t tile, Matrix& corner_fields, OnFine&& on_fine, OnCoarse&& on_coarse);

  const Kernels& kernels_;
  const container::Shape& shape_;
  int interpolated_;  // Padded count of the features that are.
  int cells_ = 0;
  TileRecords records_;
  // [cell * corners + corner][interpolated feature]: values going forward, gradients coming back.
  Matrix corners_, corner_gradients_;
  Matrix activations_, activation_gradients_, outputs_, field_gradients_;
};

}  // namespace weft::encoder
