#pragma once

#include "encoder/train/trainer.h"

namespace weft::encoder {

// Mip 0 has the first claim on the weights. A smaller mip, or a map with a floor, gets more of the
// loss only while it falls behind what it should reach.
class LossBalance {
 public:
  LossBalance(const TrainingSet& set, const TrainingGoals& goals, int epochs);

  void follow(const EpochErrors& errors, int epoch);
  [[nodiscard]] const LossWeights& weights() const { return weights_; }

  // Whether the first tier's later mips need the latents' help, and so every tile in every epoch.
  [[nodiscard]] bool mips_lag() const;

  // On a 0 to 1 scale, over all outputs or those of one map.
  [[nodiscard]] double mean_error(const EpochErrors& errors, const TrainingTier& tier, int depth,
                                  int map = -1) const;

 private:
  [[nodiscard]] float steered(float weight, double error_ratio, float least, float most) const;
  void follow_mips(const EpochErrors& errors);
  void follow_maps(const EpochErrors& errors);

  const TrainingSet& set_;
  const TrainingGoals& goals_;
  int epochs_;
  LossWeights weights_;
  std::vector<float> map_boosts_;
};

}  // namespace weft::encoder
