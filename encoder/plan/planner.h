// Which shape a material gets, and how its mips fall into tiers.
#pragma once

#include <vector>

#include "encoder/plan/ladder.h"
#include "encoder/train/schedule.h"
#include "formats/container/model.h"

namespace weft::encoder {

// `described` with a shape and tiers, but no data yet. A null shape stores everything plain.
[[nodiscard]] container::Model plan_model(container::Model described, const NamedShape* shape,
                                          int mips_per_tier);

struct ShapeCandidate {
  const NamedShape* shape = nullptr;
  size_t bytes = 0;
};

// The material's choices from the smallest file up, each expected to be better than the one before.
// The last stores everything plain.
[[nodiscard]] std::vector<ShapeCandidate> candidates(const container::Model& described, int mips_per_tier,
                                                     Effort effort = Effort::standard);

// The last of `choices` that fits in `budget` bytes, or the smallest if none does.
[[nodiscard]] ShapeCandidate best_within(const std::vector<ShapeCandidate>& choices, size_t budget);

}  // namespace weft::encoder
