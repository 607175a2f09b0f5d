// The sizes that follow from the shape, and the arithmetic that several kernels share.
#ifndef WEFT_KERNELS_NETWORK_H
#define WEFT_KERNELS_NETWORK_H

#include "encoder/gpu/kernels/fragments.h"
// The host writes this one for each shape, in kernel_source.cpp.
#include "training_constants.h"

namespace weft_train {

// Layer 0 is synthesis, and the last is the output layer.
constexpr Layer kLayers[] = {WEFT_LAYERS};
// The same, for an index that is not a constant.
WEFT_CONSTANT Layer kLayerTable[] = {WEFT_LAYERS};
constexpr int kLayerCount = sizeof(kLayers) / sizeof(Layer);
constexpr int kOutputLayer = kLayerCount - 1;

constexpr bool kUniform = kSynthesis == 0;
constexpr int kFineWidth = (kFineFields + kChunk - 1) / kChunk * kChunk;
constexpr int kCoarseWidth = (kCoarseFields + kChunk - 1) / kChunk * kChunk;
constexpr int kFirstCoarseFeature = kUniform ? kFineWidth : kSynthesis;
constexpr int kFieldColumns = kLayers[0].columns;
constexpr int kFeatures = kLayers[1].first_unit;
constexpr int kActivations = kLayers[kOutputLayer].first_unit;
constexpr int kUnits = kActivations + kLayers[kOutputLayer].rows;
constexpr int kBlockParameters = kSharedParameters + kOwnParameters;

WEFT_DEVICE constexpr int runs_of(int length, int count) { return (count + length - 1) / length; }

WEFT_DEVICE int depth_of(int position) { return position < 16 ? 0 : position < 20 ? 1 : 2; }

// A point in a cell of a grid, from 0 to 1.
struct Point {
  float u;
  float v;

  WEFT_DEVICE float share(int corner) const { return (corner % 2 ? u : 1 - u) * (corner / 2 ? v : 1 - v); }
};

// Where a position of one of a tile's cells lies, in a grid whose cells span `Span` to a tile.
template <int Span>
WEFT_DEVICE Point point_of(int cell, int position) {
  constexpr int kFineCells = kFineSpan / Span;
  const int depth = depth_of(position);
  const int index = position - (depth == 0 ? 0 : depth == 1 ? 16 : 20);
  const int x = 8 * (cell % kFineSpan % kFineCells) + ((2 * (index & (3 >> depth)) + 1) << depth);
  const int y = 8 * (cell / kFineSpan % kFineCells) + ((2 * (index >> (2 - depth)) + 1) << depth);
  return {static_cast<float>(x) / (8 * kFineCells), static_cast<float>(y) / (8 * kFineCells)};
}

// Where a fragment of a layer's weights starts, among packed ones.
WEFT_DEVICE int fragment_offset(int columns, int row, int column) { return row * columns + column * kSide; }

// Whether a job is among the next `count`. If not, counts those off.
WEFT_DEVICE bool takes(int& job, int count) {
  if (job < count) return true;
  job -= count;
  return false;
}

WEFT_DEVICE float blended(float average, float sample, float decay) {
  return decay * (average - sample) + sample;
}

WEFT_DEVICE float adam_change(const Adam& adam, float momentum, float variance) {
  return adam.rate * momentum / square_root(variance + kTinyVariance);
}

WEFT_DEVICE bool is_within(float x, float distance) { return x < distance && -x < distance; }

}  // namespace weft_train

#endif  // WEFT_KERNELS_NETWORK_H
