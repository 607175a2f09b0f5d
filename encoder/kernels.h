// The trainer's vector loops. Each lane does the same operations in the same order at any vector
// width, so every instruction set with a fused multiply-add gives the same bits.
#pragma once

#include <cstddef>
#include <cstdint>

#include "encoder/training_set.h"

namespace weft::encoder {

template <class T>
struct Rows {
  T* data = nullptr;
  ptrdiff_t stride = 0;

  T* operator[](ptrdiff_t row) const { return data + row * stride; }
  operator Rows<const T>() const { return {data, stride}; }
  [[nodiscard]] Rows from_column(int column) const { return {data + column, stride}; }
};

// A matrix with both strides free, so that a transpose costs nothing.
struct Strided {
  const float* data;
  ptrdiff_t row_stride;
  ptrdiff_t column_stride;

  Strided(const float* first, ptrdiff_t rows, ptrdiff_t columns)
      : data(first), row_stride(rows), column_stride(columns) {}
  Strided(Rows<const float> rows) : Strided(rows.data, rows.stride, 1) {}
  Strided(Rows<float> rows) : Strided(rows.data, rows.stride, 1) {}
  [[nodiscard]] Strided transposed() const { return {data, column_stride, row_stride}; }
};

// out = start + left * right. `columns` is a multiple of kRowMultiple. `start` may be `out`, one row
// with a stride of 0, or empty for zero.
struct Product {
  int rows;
  int columns;
  int depth;
  Strided left;
  Rows<const float> right;
  Rows<float> out;
  Rows<const float> start{};
};

struct TileLoss {
  const OutputScaling* scaling;
  const float* weights;       // For each output.
  const uint16_t* codes;      // [cell][output]
  const uint8_t* importance;  // The same, or null.
  int outputs;
  Rows<float> values;     // Predictions in, their gradients out.
  float* squared_errors;  // Added to, for each output.
};

inline constexpr float kTinyVariance = 1e-20F;  // Adam adds it before it divides.

struct AdamStep {
  float rate;
  float momentum_decay;
  float variance_decay;
};

// A run of latents in units of levels. A negative variance marks one that is frozen.
struct LatentRun {
  float* levels;
  float* momentum;
  float* variance;
  float* gradient;
  float* seen;        // What the network reads: from -1 to 1, with noise.
  const float* top;   // Each latent's highest level,
  const float* gain;  // and its share of the rate.
  size_t count;
  uint32_t noise_key;
  float noise;            // Its width, in levels.
  float freeze_distance;  // A latent closer than this to a level stays there for good.
};

// Widths and counts are multiples of kRowMultiple.
struct Kernels {
  void (*multiply)(const Product& product);
  void (*copy)(Rows<const float> from, int rows, int width, Rows<float> to);
  void (*rectify)(Rows<float> values, int rows, int width);
  void (*gate_gradients)(Rows<float> gradients, Rows<const float> activations, int rows, int width);
  // Rounds each column to one of the 256 values low + unit * n.
  void (*round_activations)(Rows<float> values, int rows, int width, const float* low, const float* unit,
                            const float* inverse_unit);
  // `corners` holds four runs of `width` for each row.
  void (*interpolate)(const float* corners, const float* shares, Rows<float> out, int rows, int width);
  void (*spread_gradients)(Rows<const float> gradients, const float* shares, float* corners, int rows,
                           int width);
  void (*loss)(const TileLoss& loss);
  // Replaces each gradient with the step to subtract.
  void (*adam)(const AdamStep& step, float* gradient, float* momentum, float* variance, size_t count);
  // Takes an Adam step, clears the gradient, and draws what the next epoch sees.
  void (*advance_latents)(const AdamStep& step, const LatentRun& run);
  // Independent multiply-adds on registers, to measure the processor's peak. Returns how many ran.
  double (*spin)(int rounds, float* sink);
};

// For the best instruction set that this processor has.
[[nodiscard]] const Kernels& kernels();
[[nodiscard]] const char* kernel_target_name();

}  // namespace weft::encoder
