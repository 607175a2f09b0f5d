#pragma once

#include <optional>

#include "encoder/train/backend.h"
#include "encoder/train/rate_control.h"

namespace weft::encoder {

struct TrainingGoals {
  // For each map, a mean squared error on a 0 to 1 scale that training steers to stay under.
  std::vector<std::optional<double>> map_errors;
  uint32_t seed = 0;
  std::optional<RateControl> rate{};  // A tiled shape needs it.
};

struct Trained {
  std::vector<TierLatents> latents;
  std::vector<uint8_t> weight_set;
  double last_epoch_error = 0;  // Mean over mip 0's outputs, on a 0 to 1 scale.
  bool retried = false;
};

// If the loss stops being finite, starts again at a lower rate, and the second time throws
// std::runtime_error.
[[nodiscard]] Trained train(const TrainingSet& set, const container::Shape& shape, Schedule schedule,
                            const TrainingGoals& goals, const ProgressCallback& progress,
                            const BackendFactory& make_backend = make_cpu_backend);

}  // namespace weft::encoder
