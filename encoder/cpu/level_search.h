// Moves a tiled shape's fine latents a level at a time, wherever that lowers the loss. Freezing leaves a few
// in every hundred at the wrong level, since it goes by slopes alone.
#pragma once

#include "encoder/train/backend.h"

namespace weft::encoder {

struct SearchLoss {
  const LossWeights& weights;
  const Quantiser& quantiser;
  float speck_weight;
};

// The latents must be frozen. The network stays as it is.
void search_levels(const TrainingSet& set, const SearchLoss& loss, std::span<const SearchRound> rounds,
                   uint32_t seed, Parameters& parameters, const ProgressCallback& progress);

}  // namespace weft::encoder
