// The files that a material could become, in either format.
#pragma once

#include "encoder/plan/extra_sections.h"
#include "encoder/plan/planner.h"

namespace weft::encoder {

struct PlanRules {
  int format_version = container::kFormatVersion;
  const NamedShape* shape = nullptr;  // Of that format. Null lets the planner choose.
  int mips_per_tier = container::kMaxTierMips;
  Effort effort = Effort::standard;
  std::vector<ExtraPlanner> extras{};
};

// Every size here is of the whole file, with its extra sections.
class PlanMenu {
 public:
  PlanMenu(const container::Model& described, PlanRules rules);

  // From the smallest up, each expected to be better than the one before.
  [[nodiscard]] std::vector<ShapeCandidate> choices() const;
  // The best within `budget`, or else the smallest.
  [[nodiscard]] ShapeCandidate within(size_t budget) const;
  [[nodiscard]] container::Model plan(const ShapeCandidate& candidate) const;

 private:
  container::Model described_;
  PlanRules rules_;
};

}  // namespace weft::encoder
