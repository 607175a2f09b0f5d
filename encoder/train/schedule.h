// What changes from one epoch to the next. Every back end follows the same schedule.
#pragma once

#include <span>

#include "encoder/math/kernels.h"
#include "encoder/plan/effort.h"

namespace weft::encoder {

enum class Processor { cpu, gpu };

struct Recipe;

// A field's rate goes with the root of its highest level, so that one with more levels moves through more
// of them, but through less of its range.
inline constexpr float kTopAtFullRate = 7;

struct GridPlan {
  AdamStep adam{};  // Applied to the last epoch's gradient. Its rate is in levels.
  float noise = 0;
  float freeze_distance = 0;
};

// The CPU saves time by taking one in so many of a cell's positions. The two multiply to 1, 2 or 4.
struct Thinning {
  int first_mip = 1;
  int shared_layers = 1;  // Of those that remain, for the gradients of the layers that all positions share.
};

struct EpochPlan {
  int index = 0;
  GridPlan fine;
  GridPlan coarse;
  bool learns_latents = true;
  float first_weight_rate = 0;
  float last_weight_rate = 0;
  float mip_share = 1;  // Of the tiles, which train their tier's later mips too.
  Thinning thinning;
  bool thins_by_error = false;  // Whether hard tiles get less thinning than that, and easy ones more.
  bool rounds = false;          // Whether the integer scales are fixed, and activations rounded to them.
  std::array<float, 3> weight_freeze_distance{};  // By container::LayerKind.
  bool measures_tiles = false;                    // So that a tiled shape's classes can be revised after it.
  float speck_weight = 0;  // Of an error that would show on a plateau, beside its ordinary one.
};

struct StepPlan {
  size_t first = 0;  // In the epoch's order of tiles.
  size_t tiles = 0;
  float weight_rate = 0;
};

// An epoch's steps, of even size: a last one with few tiles would move the weights as far on more noise.
[[nodiscard]] std::vector<StepPlan> plan_steps(const EpochPlan& plan, size_t tiles, int tiles_per_step,
                                               int steps_so_far);

// After the last epoch, a tiled shape's fine latents try their neighbouring levels.
struct SearchRound {
  int sweeps = 0;
  // From 0 to a half: how far the first sweep may raise the loss, as a share of a latent's curvature.
  float heat = 0;
};

struct Schedule {
  static constexpr int kCostlyFineBytes = 8;

  // A small material gets more epochs, because its weights need a certain number of steps.
  Schedule(Effort effort, size_t tiles, Processor processor = Processor::cpu,
           int fine_bytes = kCostlyFineBytes, bool tiled = false);

  [[nodiscard]] EpochPlan epoch(int index) const;
  [[nodiscard]] std::span<const SearchRound> search_rounds() const;

  int epochs = 0;
  int tiles_per_step;
  const Recipe* recipe;
  std::vector<SearchRound> search;  // If the run is long enough.
  int steps_per_epoch = 1;
  float rate_scale = 1;
  bool rounds_weights = true;  // Off, it shows what the network would reach in float.
};

}  // namespace weft::encoder
