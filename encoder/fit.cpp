#include "encoder/fit.h"

#include <cmath>

#include "codes/description.h"
#include "encoder/cpu/cpu_latents.h"
#include "encoder/plan/tiled_planner.h"
#include "formats/container/writer.h"

namespace weft::encoder {
namespace {

// A logarithm's last bit can differ between C libraries, and the file must not.
float stored_psnr(double psnr) { return static_cast<float>(std::round(psnr * 100) / 100); }

TrainingGoals goals_for(const Material& material, uint32_t seed) {
  TrainingGoals goals{{}, seed};
  for (const Map& map : material.maps) {
    std::optional<double>& goal = goals.map_errors.emplace_back();
    if (!map.min_psnr) continue;
    const double allowed = static_cast<float>(std::pow(10.0, -*map.min_psnr / 10));
    // Training does not see the rounding to 8 bits, which adds this much.
    const double rounding = map.levels[0].type() == SampleType::u8 ? 1 / (12.0 * 255 * 255) : 0;
    goal = std::max(allowed - rounding, allowed / 2);
  }
  return goals;
}

Trained train_plan(const Material& material, container::Model& plan, const FitSettings& settings,
                   const ProgressCallback& progress, const PlanRules& rules) {
  const Schedule schedule = schedule_for(plan, settings);
  if (!plan.shape.tiled) settings.device.prepare(plan);
  const TrainingSet set(material, plan, settings.perceptual);
  TrainingGoals goals = goals_for(material, settings.seed);
  if (plan.shape.tiled) {
    goals.rate = settle_plan(set, plan, rules);
    settings.device.prepare(plan);
  }
  return train(set, plan.shape, schedule, goals, progress, settings.device.make_backend);
}

std::vector<uint8_t> tier_bytes(const Material& material, const container::Model& plan, container::Tier& tier,
                                TierLatents* latents) {
  if (latents != nullptr && plan.shape.tiled) {
    tier.class_planes = latents->fine.classes.planes;
    tier.slices = static_cast<uint32_t>(latents->fine.classes.slices());
  }
  const container::TierLayout layout = container::tier_layout(plan, tier);
  std::vector<uint8_t> bytes(layout.size);
  store_plain_channels(material, plan, tier, bytes);
  if (latents == nullptr) return bytes;
  // The slices, which come first, may have changed in number since training placed the coarse grid.
  latents->coarse.layout = layout.coarse;
  latents->coarse.pack(bytes);
  if (plan.shape.tiled) {
    latents->fine.pack_tiles(layout.tiles, bytes);
  } else {
    latents->fine.pack(bytes);
  }
  return bytes;
}

}  // namespace

Schedule schedule_for(const container::Model& plan, const FitSettings& settings) {
  Schedule schedule(
      settings.effort, std::max<size_t>(1, TrainingSet::tile_count(plan)), settings.device.processor,
      plan.shape.tiled ? static_cast<int>(std::lround(mean_planes(plan))) : plan.shape.fine.bytes(),
      plan.shape.tiled);
  schedule.epochs = settings.epochs.value_or(schedule.epochs);
  return schedule;
}

RateControl settle_plan(const TrainingSet& set, container::Model& plan, const PlanRules& rules) {
  RateControl rate(set);
  const auto choose = [&] {
    rate.choose_planes([&](int planes) { return slices_beside(plan, planes, rules.extras); },
                       plan.shape.fine.count, most_planes(plan));
  };
  choose();
  if (const std::optional<container::Model> other = plan_for_rich_tiles(plan, rate.hard_planes(), rules)) {
    plan = *other;
    choose();
  }
  plan.shape = plan.shape.with_planes(rate.planes());
  return rate;
}

Fit fit(const Material& material, container::Model plan, const FitSettings& settings,
        const ProgressCallback& progress, const PlanRules& rules) {
  Trained trained;
  if (plan.weight_sets.count > 0) {
    trained = train_plan(material, plan, settings, progress, rules);
    plan.weight_sets[0] = trained.weight_set;
  }
  std::vector<std::vector<uint8_t>> tier_data(plan.tiers.count);
  TierLatents* latents = trained.latents.data();
  for (int t = 0; t < plan.tiers.count; ++t) {
    container::Tier& tier = plan.tiers[t];
    tier_data[t] = tier_bytes(material, plan, tier, tier.has_network() ? latents++ : nullptr);
    tier.data = tier_data[t];
  }
  trained.latents.clear();

  const MipQuality quality = measure_mip(material, container::write_model(plan), 0);
  plan.psnr = stored_psnr(quality.psnr);
  for (int m = 0; m < plan.maps.count; ++m) plan.maps[m].psnr = stored_psnr(quality.map_psnr[m]);
  return {container::write_model(plan), quality, trained.retried};
}

uint64_t fit_memory(const container::Model& plan, bool weighs_texels) {
  uint64_t latent_bytes = 0;
  for (const container::Tier& tier : plan.tiers) {
    const container::TierLayout layout = container::tier_layout(plan, tier);
    const uint64_t records = static_cast<uint64_t>(layout.fine.width) * layout.fine.height;
    if (plan.shape.tiled) {
      const uint64_t held = uint64_t{tier.slices} * container::kSliceBytes * plan.shape.fine[0].slots;
      // Before and after the run the grid has every plane's levels, beside a third of the state.
      const uint64_t levels = records * most_planes(plan) * plan.shape.fine[0].slots * sizeof(float);
      const uint64_t state = held * TiledState::kBytesPerLatent;
      latent_bytes += std::max(state, levels + state / 3);
    } else {
      latent_bytes += records * plan.shape.fine.fields() * GridState::kBytesPerLatent;
    }
    latent_bytes += static_cast<uint64_t>(layout.coarse.width) * layout.coarse.height *
                    plan.shape.coarse.fields() * GridState::kBytesPerLatent;
  }
  constexpr uint64_t kWorkspace = 32 << 20;
  const uint64_t training = TrainingSet::memory_needed(plan, weighs_texels) + latent_bytes;
  return kWorkspace + std::max<uint64_t>(training, 2 * container::file_size(plan));
}

}  // namespace weft::encoder
