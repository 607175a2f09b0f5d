#include "encoder/plan/plan_menu.h"

#include "encoder/plan/tiled_planner.h"
#include "formats/container/writer.h"

namespace weft::encoder {

PlanMenu::PlanMenu(const container::Model& described, PlanRules rules)
    : described_(described), rules_(std::move(rules)) {
  described_.format_version = rules_.format_version;
}

std::vector<ShapeCandidate> PlanMenu::choices() const {
  if (rules_.format_version > 1) return TiledPlanner(described_, rules_).candidates();
  std::vector<ShapeCandidate> all = rules_.shape != nullptr
                                        ? std::vector<ShapeCandidate>{{rules_.shape}}
                                        : candidates(described_, rules_.mips_per_tier, rules_.effort);
  for (ShapeCandidate& choice : all) {
    const container::Model planned = plan(choice);
    choice.bytes = container::file_size(planned) + extra_bytes(rules_.extras, planned);
  }
  return all;
}

ShapeCandidate PlanMenu::within(size_t budget) const {
  return rules_.format_version > 1 ? TiledPlanner(described_, rules_).within(budget)
                                   : best_within(choices(), budget);
}

container::Model PlanMenu::plan(const ShapeCandidate& candidate) const {
  return rules_.format_version > 1 ? TiledPlanner(described_, rules_).plan(candidate)
                                   : plan_model(described_, candidate.shape, rules_.mips_per_tier);
}

}  // namespace weft::encoder
