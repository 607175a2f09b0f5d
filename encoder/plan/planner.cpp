#include "encoder/plan/planner.h"

#include <cmath>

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

Tier plain_from(const Model& model, int mip) {
  return {mip, model.mip_count() - mip, container::kNoWeights, {}};
}

bool may_follow(const ShapeCandidate& smaller, const ShapeCandidate& larger) {
  // On some materials the poorest cell shape beats the best uniform one.
  if (larger.shape->shape.uniform() && !smaller.shape->shape.uniform()) return false;
  return is_step_up(*smaller.shape, *larger.shape);
}

// Of the chains of sure steps from the smallest choice, the one with the most merit over all budgets up to
// `largest`. Taking every step that offers would let a slight one bar a far better one just after it.
std::vector<ShapeCandidate> best_chain(const std::vector<ShapeCandidate>& sorted, size_t largest) {
  struct Way {
    double gain = 0;
    size_t next = 0;  // 0 at the chain's end.
  };
  std::vector<Way> ways(sorted.size());
  for (size_t to = sorted.size(); to-- > 1;) {
    // Rounded, so that a logarithm's last bit decides nothing.
    const double budgets =
        std::round(1e4 * std::log2(static_cast<double>(largest) / static_cast<double>(sorted[to].bytes)));
    for (size_t from = 0; from < to; ++from) {
      if (!may_follow(sorted[from], sorted[to])) continue;
      const double gain = ways[to].gain + budgets * (sorted[to].shape->merit - sorted[from].shape->merit);
      if (gain > ways[from].gain) ways[from] = {gain, to};
    }
  }
  std::vector<ShapeCandidate> chain;
  for (size_t i = 0; i < sorted.size() && (i > 0 || chain.empty()); i = ways[i].next)
    chain.push_back(sorted[i]);
  return chain;
}

}  // namespace

void add_tiers(Model& model, int mips_per_tier, const std::function<size_t(const Tier&)>& tier_bytes) {
  for (int mip = 0; mip < model.mip_count();) {
    Tier tier{mip, tier_length(model, mip, mips_per_tier), 0, {}};
    if (mip > 0) {
      const auto allowance =
          static_cast<size_t>(kPlainTailShare * static_cast<double>(tier_bytes(model.tiers[0])));
      // A tier also costs its entry in the section table.
      if (tier_layout(model, plain_from(model, mip)).size <= std::max(allowance, tier_bytes(tier) + 64))
        tier = plain_from(model, mip);
    }
    model.tiers.push(tier);
    mip += tier.mips;
  }
}

Model plan_model(Model described, const NamedShape* shape, int mips_per_tier) {
  Model& model = described;
  if (shape == nullptr || model.outputs() == 0) {
    model.tiers.push(plain_from(model, 0));
    return model;
  }
  model.format_version = 1;
  model.shape = shape->shape;
  model.shape_name = shape->name;
  model.weight_sets.push({});
  add_tiers(model, mips_per_tier, [&](const Tier& tier) { return tier_layout(model, tier).size; });
  return model;
}

std::vector<ShapeCandidate> candidates(const Model& described, int mips_per_tier, Effort effort) {
  const auto candidate = [&](const NamedShape* shape) {
    return ShapeCandidate{shape, container::file_size(plan_model(described, shape, mips_per_tier))};
  };
  std::vector<ShapeCandidate> all;
  for (const NamedShape& shape : ladder()) {
    if (effort >= shape.least_effort &&
        static_cast<size_t>(described.width) * described.height >= shape.fewest_texels)
      all.push_back(candidate(&shape));
  }
  std::stable_sort(all.begin(), all.end(),
                   [](const ShapeCandidate& a, const ShapeCandidate& b) { return a.bytes < b.bytes; });

  const ShapeCandidate plain = candidate(nullptr);
  std::erase_if(all, [&](const ShapeCandidate& choice) { return choice.bytes >= plain.bytes; });
  std::vector<ShapeCandidate> chain = best_chain(all, plain.bytes);
  chain.push_back(plain);
  return chain;
}

ShapeCandidate best_within(const std::vector<ShapeCandidate>& choices, size_t budget) {
  const auto fits = std::find_if(choices.rbegin(), choices.rend(),
                                 [&](const ShapeCandidate& c) { return c.bytes <= budget; });
  return fits == choices.rend() ? choices.front() : *fits;
}

}  // namespace weft::encoder
