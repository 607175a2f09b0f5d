// A training set's samples in the order that the kernels read: [tile][position][cell][output].
#pragma once

#include <functional>
#include <span>

#include "encoder/train/training_set.h"

namespace weft::encoder {

// Takes the samples a part at a time, in order, so that the host never holds them twice. `first` counts the
// samples before the part.
template <class T>
using SampleSink = std::function<void(std::span<const T> part, size_t first)>;

[[nodiscard]] size_t tile_samples(const TrainingSet& set);

void arrange_codes(const TrainingSet& set, const SampleSink<uint16_t>& sink);
// Leaves out the tiles in which every texel counts in full.
void arrange_importance(const TrainingSet& set, const SampleSink<uint8_t>& sink);

}  // namespace weft::encoder
