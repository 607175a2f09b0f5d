#include "encoder/plan/tiled_planner.h"

#include <cmath>

#include "formats/container/writer.h"

namespace weft::encoder {
namespace {

using container::kSliceBytes;
using container::Model;
using container::Shape;
using container::Tier;

// What a network loses without synthesis, in dB.
constexpr double kBlendLoss = 5;
// So few features carry this many planes, and fall behind by so many dB for each further one, up to a point.
constexpr int kFewFeatures = 8;
constexpr double kUncrowdedPlanes = 10;
constexpr double kCrowdingLoss = 0.1;
constexpr double kMostCrowdingLoss = 1;
// Of the budget,
constexpr double kSlightShortfall = 0.005;
// and of the slices.
constexpr double kCostlyPlane = 0.15;
// From 512x512, a file always fills its budget.
constexpr size_t kManyTiles = 1024;
// From this many planes on, tiled-xl is worth its cost.
constexpr double kFewestWidePlanes = 20;
// The richest class may have this many planes, which keep it under 7,000 multiply-adds, or from about 6 bpp
// this many times the mean.
constexpr int kUsualMostPlanes = 24;
constexpr double kMostSpread = 2.5;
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

// Gives the plan as few planes as take up the budget.
void fill_evenly(Model& plan, size_t budget, const std::vector<ExtraPlanner>& extras) {
  const size_t tiles = tile_count(plan);
  const Shape shape = plan.shape;
  const auto slices_for = [&](int planes) {
    plan.shape = shape.with_planes(planes);
    return slices_within(plan, budget, extras);
  };
  int planes = 1;
  for (; planes < plane_limit(shape); ++planes) {
    const size_t full = tiles * planes;
    const size_t room = slices_for(planes);
    if (room <= full) break;
    // The next plane's weights may take more than is left over. Then a file stops short, if that is slight or
    // if it would lose much by going on.
    const size_t next = slices_for(planes + 1);
    const bool slight =
        static_cast<double>((room - full) * kSliceBytes) < kSlightShortfall * static_cast<double>(budget);
    const bool costly =
        tiles<kManyTiles&& static_cast<double>(room - next)> kCostlyPlane * static_cast<double>(room);
    if (next <= full && (slight || costly)) break;
  }
  share_evenly(plan, std::min(slices_for(planes), tiles * planes));
}

// Spends what the planes cannot.
void store_more_mips_plain(Model& plan, size_t budget, const std::vector<ExtraPlanner>& extras) {
  for (int t = plan.tiers.count - 1; t > 0; --t) {
    if (!plan.tiers[t].has_network()) continue;
    Model plainer = plan;
    const int first = plan.tiers[t].first_mip;
    plainer.tiers.count = t;
    plainer.tiers.push({first, plan.mip_count() - first, container::kNoWeights, {}});
    if (size_with(plainer, extras) > budget) return;
    plan = plainer;
  }
}

// With `richest` planes in the tiles that matter most.
double merit_of(const NamedShape& named, const Model& plan, double richest) {
  double merit = named.merit + latent_merit(mean_planes(plan), plan.shape.coarse.bytes());
  if (plan.shape.blended) merit -= kBlendLoss;
  if (plan.shape.synthesis <= kFewFeatures)
    merit -= std::clamp(kCrowdingLoss * (richest - kUncrowdedPlanes), 0.0, kMostCrowdingLoss);
  // Rounded, so that a logarithm's last bit decides nothing.
  return std::round(merit * 1024) / 1024;
}

double merit_of(const NamedShape& named, const Model& plan) {
  return merit_of(named, plan, mean_planes(plan));
}

bool suits(const NamedShape& shape, const Model& model, Effort effort) {
  // The default effort keeps to three shapes, so that a game needs few shaders.
  return effort >= shape.least_effort &&
         static_cast<size_t>(model.width) * model.height >= shape.fewest_texels &&
         (shape.size != NetworkSize::cell_s || effort == Effort::fast);
}

}  // namespace

TiledPlanner::TiledPlanner(const Model& described, const PlanRules& rules)
    : described_(described),
      mips_per_tier_(rules.mips_per_tier),
      extras_(rules.extras),
      plain_{nullptr, size_of(plan_model(described, nullptr, mips_per_tier_))},
      pinned_(rules.shape != nullptr) {
  if (described.outputs() == 0) return;
  for (const NamedShape& shape : tiled_shapes()) {
    if (pinned_ ? &shape == rules.shape : suits(shape, described, rules.effort)) shapes_.push_back(&shape);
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
  const auto fill = [&](int guessed_planes) {
    plan.tiers = {};
    add_tiers(plan, mips_per_tier_, [&](const Tier& tier) {
      const container::TierLayout layout = tier_layout(plan, tier);
      return layout.size + layout.tiles.count() * guessed_planes * kSliceBytes;
    });
    fill_evenly(plan, budget, extras_);
  };
  // Which mips are plain depends on the planes, and the planes on that.
  fill(1);
  fill(plan.shape.fine.count);
  if (size_of(plan) > budget) fill(0);
  store_more_mips_plain(plan, budget, extras_);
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
  const int most = std::max(kUsualMostPlanes, static_cast<int>(kMostSpread * mean_planes(plan)));
  return std::clamp(most, plan.shape.fine.count, plane_limit(plan.shape));
}

std::optional<Model> plan_for_rich_tiles(const Model& plan, double planes, const PlanRules& rules) {
  const NamedShape* own = find_shape(plan.shape_name);
  const NamedShape& wider = *std::ranges::find(tiled_shapes(), NetworkSize::cell_l, &NamedShape::size);
  if (rules.shape != nullptr || own == nullptr || own->size != NetworkSize::cell_m ||
      !suits(wider, plan, rules.effort))
    return std::nullopt;
  Model other = plan;
  other.shape = wider.shape;
  other.shape_name = wider.name;
  const size_t budget = size_with(plan, rules.extras);
  fill_evenly(other, budget, rules.extras);
  if (size_with(other, rules.extras) > budget || merit_of(wider, other) <= merit_of(*own, plan, planes))
    return std::nullopt;
  return other;
}

size_t slices_beside(const Model& plan, int planes, const std::vector<ExtraPlanner>& extras) {
  Model richer = plan;
  richer.shape = plan.shape.with_planes(planes);
  return slices_within(richer, size_with(plan, extras), extras);
}

}  // namespace weft::encoder
