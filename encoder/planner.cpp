#include "encoder/planner.h"

#include <limits>

#include "formats/container/writer.h"

namespace weft::encoder {
namespace {

using container::Model;
using container::Tier;

// The smallest mips are exact for this share of the first tier's bytes. The shared weights serve
// them poorly, because they hold detail at another scale.
constexpr double kPlainTailShare = 0.009;

bool halves_exactly(int side) { return side % 2 == 0 || side == 1; }

int tier_length(const Model& model, int first, int most) {
  int mips = 1;
  while (mips < most && first + mips < model.mip_count() &&
         halves_exactly(model.mip_width(first + mips - 1)) &&
         halves_exactly(model.mip_height(first + mips - 1))) {
    ++mips;
  }
  return mips;
}

size_t tier_bytes(const Model& model, const Tier& tier) { return container::tier_layout(model, tier).size; }

}  // namespace

Model plan_model(Model described, const NamedShape* shape, int mips_per_tier) {
  Model& model = described;
  const auto plain_from = [&](int mip) {
    return Tier{mip, model.mip_count() - mip, container::kNoWeights, {}};
  };
  if (shape == nullptr || model.outputs() == 0) {
    model.tiers.push(plain_from(0));
    return model;
  }
  model.shape = shape->shape;
  model.shape_name = shape->name;
  model.weight_sets.push({});
  for (int mip = 0; mip < model.mip_count();) {
    Tier tier{mip, tier_length(model, mip, mips_per_tier), 0, {}};
    if (mip > 0) {
      const auto allowance =
          static_cast<size_t>(kPlainTailShare * static_cast<double>(tier_bytes(model, model.tiers[0])));
      // A tier also costs its entry in the section table.
      if (tier_bytes(model, plain_from(mip)) <= std::max(allowance, tier_bytes(model, tier) + 64))
        tier = plain_from(mip);
    }
    model.tiers.push(tier);
    mip += tier.mips;
  }
  return model;
}

std::vector<Candidate> candidates(const Model& described, int mips_per_tier, Effort effort) {
  const auto candidate = [&](const NamedShape* shape) {
    return Candidate{shape, container::file_size(plan_model(described, shape, mips_per_tier))};
  };
  std::vector<Candidate> all;
  for (const NamedShape& shape : ladder()) {
    // In a short time, more epochs of a small network beat fewer of a large one.
    if (effort == Effort::fast && shape.size > NetworkSize::cell_s) continue;
    if (static_cast<size_t>(described.width) * described.height >= shape.fewest_texels)
      all.push_back(candidate(&shape));
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const Candidate& a, const Candidate& b) { return a.bytes < b.bytes; });

  const Candidate plain = candidate(nullptr);
  std::vector<Candidate> chain;
  double best_merit = std::numeric_limits<double>::lowest();
  for (const Candidate& next : all) {
    if (next.bytes >= plain.bytes || next.shape->merit <= best_merit) continue;
    // On some materials the poorest cell shape beats the best uniform one.
    if (next.shape->shape.uniform() && !chain.empty() && !chain.back().shape->shape.uniform()) continue;
    best_merit = next.shape->merit;
    if (chain.empty() || is_step_up(*chain.back().shape, *next.shape)) chain.push_back(next);
  }
  chain.push_back(plain);
  return chain;
}

Candidate best_within(const std::vector<Candidate>& choices, size_t budget) {
  const auto fits =
      std::find_if(choices.rbegin(), choices.rend(), [&](const Candidate& c) { return c.bytes <= budget; });
  return fits == choices.rend() ? choices.front() : *fits;
}

}  // namespace weft::encoder
