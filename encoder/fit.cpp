#include "encoder/fit.h"

#include <cmath>

#include "codes/description.h"
#include "encoder/cpu/cpu_latents.h"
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

}  // namespace

Schedule schedule_for(const container::Model& plan, const FitSettings& settings) {
  Schedule schedule(settings.effort, std::max<size_t>(1, TrainingSet::tile_count(plan)),
                    settings.device.processor, plan.shape.fine.bytes());
  schedule.epochs = settings.epochs.value_or(schedule.epochs);
  return schedule;
}

Fit fit(const Material& material, container::Model plan, const FitSettings& settings,
        const ProgressCallback& progress) {
  settings.device.prepare(plan);
  Trained trained;
  if (plan.weight_sets.count > 0) {
    trained =
        train(TrainingSet(material, plan, settings.perceptual), plan.shape, schedule_for(plan, settings),
              goals_for(material, settings.seed), progress, settings.device.make_backend);
    plan.weight_sets[0] = trained.weight_set;
  }
  std::vector<std::vector<uint8_t>> tier_data(plan.tiers.count);
  auto latents = trained.latents.begin();
  for (int t = 0; t < plan.tiers.count; ++t) {
    container::Tier& tier = plan.tiers[t];
    tier_data[t].resize(container::tier_layout(plan, tier).size);
    store_plain_channels(material, plan, tier, tier_data[t]);
    if (tier.has_network()) {
      latents->fine.pack(tier_data[t]);
      latents->coarse.pack(tier_data[t]);
      ++latents;
    }
    tier.data = tier_data[t];
  }
  trained.latents.clear();

  const MipQuality quality = measure_mip(material, container::write_model(plan), 0);
  plan.psnr = stored_psnr(quality.psnr);
  for (int m = 0; m < plan.maps.count; ++m) plan.maps[m].psnr = stored_psnr(quality.map_psnr[m]);
  return {container::write_model(plan), quality, trained.retried};
}

uint64_t fit_memory(const container::Model& plan, bool weighs_texels) {
  uint64_t latents = 0;
  for (const container::Tier& tier : plan.tiers) {
    const container::TierLayout layout = container::tier_layout(plan, tier);
    latents += static_cast<uint64_t>(layout.fine.width) * layout.fine.height * plan.shape.fine.fields();
    latents += static_cast<uint64_t>(layout.coarse.width) * layout.coarse.height * plan.shape.coarse.fields();
  }
  constexpr uint64_t kWorkspace = 32 << 20;
  const uint64_t training =
      TrainingSet::memory_needed(plan, weighs_texels) + latents * GridState::kFloatsPerLatent * sizeof(float);
  return kWorkspace + std::max<uint64_t>(training, 2 * container::file_size(plan));
}

}  // namespace weft::encoder
