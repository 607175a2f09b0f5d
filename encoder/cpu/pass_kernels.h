// The vector loops of a pass. Vectors run along its cells, so no layer's width wastes a lane. As in
// kernels.h, every instruction set with a fused multiply-add gives the same bits.
#pragma once

#include "encoder/math/kernels.h"

namespace weft::encoder {

// Enough for a product to reuse each weight, and few enough for a position to stay in the first-level cache.
inline constexpr int kPassTiles = 3;
// A *row* holds one value for each of these.
inline constexpr int kPassCells = kPassTiles * kTileCells;

// A hidden unit stops here, as the decoder's do at the top of their range. Unbounded, units make a sharp edge
// from the difference of large values, which 8 bits hold poorly.
inline constexpr float kUnitCeiling = 1;
// Between the two highest values that a rounded unit takes.
inline constexpr float kSaturated = 0.999F * kUnitCeiling;

// In codes. A value this far past its range's end has half the curvature. With less, the search wears masks
// down.
inline constexpr float kFreeOvershoot = 8 * 257;

// out = weights * in, where `in` has `depth` rows.
struct LayerProduct {
  int rows;
  int depth;
  Strided weights;
  const float* in;
  float* out;
  const float* biases = nullptr;  // Each row starts from its own,
  bool adds = false;              // or from what `out` holds.
  bool rectifies = false;         // Clamps `out` from 0 to kUnitCeiling.
  const float* gates = nullptr;   // Rows of units, whose cells at either end clear those of `out`.
};

// Adds up, over the cells of several positions, each row of gradients alone and times each row of inputs.
// Cells that share a place in their tiles are summed in order, and then those sums in a fixed tree.
struct LayerGradient {
  int rows;
  int columns;  // A multiple of 4.
  int positions;
  // Each of these has the first row of each position.
  Rows<const float> gradients;
  Rows<const float> inputs;
  Rows<float> weights;  // Overwritten,
  float* biases;        // as these are.
};

// One position of one tile.
struct TileLoss {
  const OutputScaling* scaling;
  const float* weights;       // For each output,
  float weight;               // times this.
  const uint16_t* codes;      // [output][cell]
  const uint8_t* importance;  // The same, or null.
  int outputs;
  float* values;           // The tile's part of a row for each output. Predictions in, their gradients out.
  float* squared_errors;   // Added to, as [output][cell].
  float speck_weight = 0;  // See EpochPlan.
  float* curvatures = nullptr;  // Gets the loss's second derivatives, arranged as `values` is.
};

struct PassKernels {
  void (*apply)(const LayerProduct& product);
  void (*sum_gradient)(const LayerGradient& gradient);
  // Rounds each row to one of the 256 values low + unit * n.
  void (*round_activations)(float* values, int rows, const float* low, const float* unit,
                            const float* inverse_unit);
  // `corners` is [row][tile][corner][cell].
  void (*interpolate)(const float* corners, const float* shares, float* out, int rows);
  void (*spread_gradients)(const float* gradients, const float* shares, float* corners, int rows);
  void (*loss)(const TileLoss& loss);
  // Each row of `out` is the sum, over `depth`, of a row of `left` times one of `right`, cell by cell.
  // `left` is [depth][cell], and `right` is [depth][row][cell].
  void (*sum_products)(const float* left, Rows<const float> right, int depth, int rows, Rows<float> out);
  void (*multiply_rows)(const float* left, Rows<const float> right, int rows, float* out);
  // Gives 1 for each unit that passes gradients back, and 0 for the others.
  void (*open_units)(const float* units, int rows, float* out);
};

// For the best instruction set that this processor has.
[[nodiscard]] const PassKernels& pass_kernels();

}  // namespace weft::encoder
