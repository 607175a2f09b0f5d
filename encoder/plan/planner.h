// Which shape a material gets, and how its mips fall into tiers.
#pragma once

#include <functional>
#include <vector>

#include "encoder/plan/ladder.h"
#include "encoder/train/schedule.h"
#include "formats/container/model.h"

namespace weft::encoder {

// `described` with a shape and tiers, but no data yet. A null shape stores everything plain.
// Any other is one of format 1's.
[[nodiscard]] container::Model plan_model(container::Model described, const NamedShape* shape,
                                          int mips_per_tier);

// Divides the mips of a model that has a shape. `tier_bytes` says what a tier with the network would take.
void add_tiers(container::Model& model, int mips_per_tier,
               const std::function<size_t(const container::Tier&)>& tier_bytes);

struct ShapeCandidate {
  const NamedShape* shape = nullptr;
  size_t bytes = 0;
};

// The material's choices in format 1, from the smallest file up, each expected to be better than the one
// before. The last stores everything plain.
[[nodiscard]] std::vector<ShapeCandidate> candidates(const container::Model& described, int mips_per_tier,
                                                     Effort effort = Effort::standard);

// The last of `choices` that fits in `budget` bytes, or the smallest if none does.
[[nodiscard]] ShapeCandidate best_within(const std::vector<ShapeCandidate>& choices, size_t budget);

}  // namespace weft::encoder
