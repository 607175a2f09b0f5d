// Plans for format 2, whose files can be of any size.
#pragma once

#include <optional>

#include "encoder/plan/plan_menu.h"

namespace weft::encoder {

// Every size here is of the whole file, with its extra sections.
class TiledPlanner {
 public:
  TiledPlanner(const container::Model& described, const PlanRules& rules);

  // The best within `budget`, or else the smallest.
  [[nodiscard]] ShapeCandidate within(size_t budget) const;
  // From the smallest up, in steps of 1%.
  [[nodiscard]] std::vector<ShapeCandidate> candidates() const;
  // With its slices shared evenly, and as few planes as hold them. Training shares them again.
  [[nodiscard]] container::Model plan(const ShapeCandidate& candidate) const;

 private:
  [[nodiscard]] size_t size_of(const container::Model& plan) const;
  [[nodiscard]] container::Model even_plan(const NamedShape& named, bool blended, size_t budget) const;
  [[nodiscard]] container::Model best_plan(const NamedShape& named, size_t budget) const;

  const container::Model& described_;
  int mips_per_tier_;
  const std::vector<ExtraPlanner>& extras_;
  std::vector<const NamedShape*> shapes_;
  ShapeCandidate plain_;
  bool pinned_;
};

// A tile's planes on average, over all tiers.
[[nodiscard]] double mean_planes(const container::Model& plan);
// The most that training may give the richest class.
[[nodiscard]] int most_planes(const container::Model& plan);
// A plan of the same size and tiers, if another shape is better for a material whose hard tiles hold
// `planes`.
[[nodiscard]] std::optional<container::Model> plan_for_rich_tiles(const container::Model& plan, double planes,
                                                                  const PlanRules& rules);
// The slices that fit in the plan's size, if its network had that many planes.
[[nodiscard]] size_t slices_beside(const container::Model& plan, int planes,
                                   const std::vector<ExtraPlanner>& extras);

}  // namespace weft::encoder
