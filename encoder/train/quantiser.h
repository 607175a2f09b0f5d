// From the float network to the container's integers.
#pragma once

#include "encoder/train/float_network.h"
#include "formats/container/weights.h"

namespace weft::encoder {

inline constexpr float kLargestWeight = 127;

struct ActivationRanges {
  explicit ActivationRanges(int activations) : low(activations, 1e30F), high(activations, -1e30F) {}

  void include(const float* lows, const float* highs) {
    for (size_t a = 0; a < low.size(); ++a) low[a] = std::min(low[a], lows[a]);
    for (size_t a = 0; a < low.size(); ++a) high[a] = std::max(high[a], highs[a]);
  }

  std::vector<float> low;
  std::vector<float> high;
};

struct LayerScales {
  std::vector<float> input_units;  // What one step of each integer input stands for,
  std::vector<float> input_zeros;  // and an input of 0.
  std::vector<float> sum_units;    // What one step of each row's sum stands for, in every matrix.
  std::vector<container::Rescale> rescales;

  [[nodiscard]] float weight_step(int row, int column) const { return sum_units[row] / input_units[column]; }
};

// The scales of every integer in the decoder. They are fixed some time before training ends, so that
// the rest of it can make up for the rounding.
struct Quantiser {
  Quantiser(const FloatNetwork& network, const ActivationRanges& ranges, const OutputScaling& scaling);

  // A weight set in the container's row-major layout.
  [[nodiscard]] std::vector<uint8_t> weight_set(const FloatNetwork& network) const;

  // An activation's 256 values are low + unit * n.
  Floats low;
  Floats unit;
  Floats inverse_unit;
  std::vector<LayerScales> layers;

 private:
  struct Output {
    double zero;
    double unit;
  };

  void scale_activations(const FloatNetwork& network, const ActivationRanges& ranges);
  [[nodiscard]] LayerScales scale_layer(const container::Shape& shape, const FloatLayer& layer) const;
  [[nodiscard]] Output output_of(const FloatLayer& layer, int row) const;

  OutputScaling scaling_;
};

}  // namespace weft::encoder
