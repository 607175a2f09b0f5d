// One training run, from a planned model to a file.
#pragma once

#include "codes/mip_quality.h"
#include "encoder/plan/plan_menu.h"
#include "encoder/train/trainer.h"
#include "encoder/training_device.h"

namespace weft::encoder {

struct FitSettings {
  Effort effort = Effort::standard;
  std::optional<int> epochs{};  // In place of the effort's.
  bool perceptual = false;
  uint32_t seed = 0;
  TrainingDevice device{};
};

struct Fit {
  std::vector<uint8_t> file;
  MipQuality quality;  // Of mip 0.
  bool retried = false;
};

[[nodiscard]] Schedule schedule_for(const container::Model& plan, const FitSettings& settings);

// Gives a tiled plan the planes that suit the material, and another shape if that is better and `rules` allow
// it. The file and their extra sections stay within the plan's size.
[[nodiscard]] RateControl settle_plan(const TrainingSet& set, container::Model& plan, const PlanRules& rules);

// `rules` are for settle_plan().
[[nodiscard]] Fit fit(const Material& material, container::Model plan, const FitSettings& settings,
                      const ProgressCallback& progress, const PlanRules& rules = {});

// What fit() allocates at its peak.
[[nodiscard]] uint64_t fit_memory(const container::Model& plan, bool weighs_texels);

}  // namespace weft::encoder
