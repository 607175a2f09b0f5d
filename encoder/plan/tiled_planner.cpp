#include "encoder/plan/tiled_planner.h"

#include <cmath>

#include "encoder/knob.h"
#include "formats/container/writer.h"

namespace weft::encoder {
namespace {

using container::kSliceBytes;
using container::Model;
using container::Shape;
using container::Tier;

// What a network loses without synthesis, in dB.
const double kBlendLoss = knob("BLENDLOSS", 4);
// From this many planes on, tiled-xl is worth its cost.
constexpr double kFewestWidePlanes = 20;
// The richest class may have this many times the mean. At 5 bpp, that keeps it under 7,000 multiply-adds.
constexpr int kMostSpread = 3;
constexpr size_t kStepsPerSize = 100;

int plane_limit(const Shape& shape) {
  return std::min(container::kMaxTiledPlanes,
                  (shape.blended ? shape.synthesis : container::kMaxTiledFields) / shape.fine[0].slots);
}

size_t tile_count(const Model& model) {
  size_t tiles = 0;
  for (const Tier& tier : model.tiers) tiles += tier_layout(model, tier).tiles.count();
  return tiles;
}

size_t size_with(const Model& plan, const std::vector<ExtraPlanner>& extras) {
  return container::file_size(plan) + extra_bytes(extras, plan);
}

size_t slices_within(Model plan, size_t budget, const std::vector<ExtraPlanner>& extras) {
  for (Tier& tier : plan.tiers.items) tier.slices = 0;
  return (budget - std::min(budget, size_with(plan, extras))) / kSliceBytes;
}

void share_evenly(Model& plan, size_t slices) {
  size_t tiles = tile_count(plan);
  for (int t = 0; t < plan.tiers.count && tiles > 0; ++t) {
    const size_t own = tier_layout(plan, plan.tiers[t]).tiles.count();
    plan.tiers[t].slices = static_cast<uint32_t>(slices * own / tiles);
    slices -= plan.tiers[t].slices;
    tiles -= own;
  }
}

double merit_of(const NamedShape& named, const Model& plan) {
  const double merit = named.merit + latent_merit(mean_planes(plan), plan.shape.coarse.bytes()) -
                       (plan.shape.blended ? kBlendLoss : 0);
  // Rounded, so that a logarithm's last bit decides nothing.
  return std::round(merit * 1024) / 1024;
}

}  // namespace

TiledPlanner::TiledPlanner(const Model& described, const PlanRules& rules)
    : described_(described),
      mips_per_tier_(rules.mips_per_tier),
      extras_(rules.extras),
      plain_{nullptr, size_of(plan_model(described, nullptr, mips_per_tier_))},
      pinned_(rules.shape != nullptr) {
  if (described.outputs() == 0) return;
  const size_t texels = static_cast<size_t>(described.width) * described.height;
  for (const NamedShape& shape : tiled_shapes()) {
    // The default effort keeps to three shapes, so that a game needs few shaders.
    const bool suits = rules.effort >= shape.least_effort && texels >= shape.fewest_texels &&
                       (shape.size != NetworkSize::cell_s || rules.effort == Effort::fast);
    if (pinned_ ? &shape == rules.shape : suits) shapes_.push_back(&shape);
  }
}

size_t TiledPlanner::size_of(const Model& plan) const { return size_with(plan, extras_); }

Model TiledPlanner::even_plan(const NamedShape& named, bool blended, size_t budget) const {
  Model plan = described_;
  plan.format_version = 2;
  plan.shape = named.shape;
  plan.shape.blended = blended;
  plan.shape_name = named.name;
  plan.weight_sets.push({});
  const int limit = plane_limit(plan.shape);
  const auto fill = [&](int guessed_planes) {
    plan.tiers = {};
    add_tiers(plan, mips_per_tier_, [&](const Tier& tier) {
      const container::TierLayout layout = tier_layout(plan, tier);
      return layout.size + layout.tiles.count() * guessed_planes * kSliceBytes;
    });
    for (int planes = 1;; ++planes) {
      plan.shape = plan.shape.with_planes(planes);
      const size_t slices = std::min(slices_within(plan, budget, extras_), tile_count(plan) * planes);
      // A further plane must leave more slices than its weights take.
      Model richer = plan;
      richer.shape = plan.shape.with_planes(std::min(planes + 1, limit));
      if (planes == limit || slices_within(richer, budget, extras_) <= slices)
        return share_evenly(plan, slices);
    }
  };
  // Which mips are plain depends on the planes, and the planes on that.
  fill(1);
  fill(plan.shape.fine.count);
  if (size_of(plan) > budget) fill(0);
  return plan;
}

Model TiledPlanner::best_plan(const NamedShape& named, size_t budget) const {
  const Model stored = even_plan(named, false, budget);
  if (named.size != NetworkSize::cell_xs) return stored;
  const Model blended = even_plan(named, true, budget);
  return size_of(stored) > budget || merit_of(named, blended) > merit_of(named, stored) ? blended : stored;
}

ShapeCandidate TiledPlanner::within(size_t budget) const {
  if (shapes_.empty() || (!pinned_ && plain_.bytes <= budget)) return plain_;
  ShapeCandidate best;
  double best_merit = 0;
  for (const NamedShape* shape : shapes_) {
    const Model plan = best_plan(*shape, budget);
    if (!pinned_ && shape->size == NetworkSize::cell_xl && mean_planes(plan) < kFewestWidePlanes) continue;
    const size_t bytes = size_of(plan);
    const double merit = merit_of(*shape, plan);
    const bool better = bytes > budget || best.bytes > budget ? bytes < best.bytes : merit > best_merit;
    if (best.shape != nullptr && !better) continue;
    best = {shape, bytes};
    best_merit = merit;
  }
  return !pinned_ && plain_.bytes <= best.bytes ? plain_ : best;
}

std::vector<ShapeCandidate> TiledPlanner::candidates() const {
  std::vector<ShapeCandidate> all{within(0)};
  const size_t fixed = extra_bytes(extras_, plan_model(described_, nullptr, mips_per_tier_));
  for (size_t budget = all[0].bytes; budget < plain_.bytes;) {
    budget += std::max<size_t>(kSliceBytes, (budget - std::min(budget, fixed)) / kStepsPerSize);
    const ShapeCandidate next = within(budget);
    if (next.bytes > all.back().bytes) all.push_back(next);
  }
  return all;
}

Model TiledPlanner::plan(const ShapeCandidate& candidate) const {
  return candidate.shape == nullptr ? plan_model(described_, nullptr, mips_per_tier_)
                                    : best_plan(*candidate.shape, candidate.bytes);
}

double mean_planes(const Model& plan) {
  double slices = 0;
  for (const Tier& tier : plan.tiers) slices += tier.slices;
  return slices / static_cast<double>(std::max<size_t>(1, tile_count(plan)));
}

int most_planes(const Model& plan) {
  const int spread = kMostSpread * std::max(2, static_cast<int>(mean_planes(plan)));
  return std::clamp((int)knob("MOST", spread), plan.shape.fine.count, plane_limit(plan.shape));
}

size_t slices_beside(const Model& plan, int planes, const std::vector<ExtraPlanner>& extras) {
  Model richer = plan;
  richer.shape = plan.shape.with_planes(planes);
  return slices_within(richer, size_with(plan, extras), extras);
}

}  // namespace weft::encoder
