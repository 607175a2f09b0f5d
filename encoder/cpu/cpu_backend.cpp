// Each step has two parallel phases: passes over its tiles, then jobs that each sum one thing over
// the passes in order. So no sum depends on which thread did what.
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <cmath>
#include <numeric>

#include "encoder/cpu/cpu_pass.h"
#include "encoder/cpu/position_sample.h"
#include "encoder/math/random.h"
#include "encoder/train/backend.h"
#include "encoder/train/weight_optimiser.h"

namespace weft::encoder {
namespace {

// One basis for a prop's many planes would take a fifth of the time, so they share out several.
int basis_columns(const FloatNetwork& network, const FloatLayer& layer) {
  constexpr int kWidest = 128;
  if (!network.shape.tiled || layer.kind != container::LayerKind::synthesis) return layer.columns;
  const int bases = (layer.columns + kWidest - 1) / kWidest;
  return padded((layer.columns + bases - 1) / bases);
}

// A thread starts on the same jobs at every step, whose memory is still in its core's cache. Then it takes
// the others' from the end, where the short ones are.
template <class Job>
void run_jobs(size_t count, const Job& job) {
  std::vector<std::atomic_flag> taken(count);
  const auto try_job = [&](size_t i) {
    if (!taken[i].test(std::memory_order_relaxed) && !taken[i].test_and_set(std::memory_order_relaxed))
      job(i);
  };
  const auto workers = std::min<size_t>(count, tbb::this_task_arena::max_concurrency());
  tbb::parallel_for(size_t{0}, workers, [&](size_t /*worker*/) {
    for (size_t i = tbb::this_task_arena::current_thread_index(); i < count; i += workers) try_job(i);
    for (size_t i = count; i-- > 0;) try_job(i);
  });
}

class CpuBackend final : public Backend {
 public:
  CpuBackend(const TrainingSet& set, Parameters& parameters, const Schedule& schedule, uint32_t seed)
      : set_(set),
        network_(parameters.network),
        grids_(parameters.latents),
        seed_(seed),
        tiles_per_step_(schedule.tiles_per_step),
        order_(set.tiles.size()),
        tile_errors_(set.tiles.size()),
        tile_fields_(fields_by_tile(set, grids_)),
        latents_(parameters.latents.begin(), parameters.latents.end()),
        results_((tiles_per_step_ + kPassTiles - 1) / kPassTiles, PassResult(network_)),
        passes_(std::cref(network_)) {
    std::iota(order_.begin(), order_.end(), 0);
    for (FloatLayer& layer : network_.layers) optimisers_.emplace_back(layer, basis_columns(network_, layer));
    for (int l = static_cast<int>(optimisers_.size()) - 1; l >= (network_.shape.blended ? 1 : 0); --l) {
      for (int matrix = 0; matrix < network_.layers[l].matrices; ++matrix) updates_.push_back({l, matrix});
    }
  }

  EpochErrors run_epoch(const EpochPlan& plan, const LossWeights& weights,
                        const ProgressCallback& progress) override {
    start_epoch(plan);
    const PassContext context{set_,
                              network_,
                              latents_,
                              &weights,
                              plan.rounds ? quantiser_ : nullptr,
                              plan.learns_latents,
                              plan.speck_weight};
    EpochErrors errors;
    if (plan.measures_tiles) errors.of_tiles.resize(order_.size());
    for (const StepPlan& step : plan_steps(plan, order_.size(), tiles_per_step_, step_)) {
      assign_tiles(std::span(order_).subspan(step.first, step.tiles), plan);
      run_step(context, step.weight_rate, errors);
      progress(static_cast<double>(step.first) / static_cast<double>(order_.size()));
    }
    return errors;
  }

  ActivationRanges measure_ranges() override {
    const PassContext context{set_, network_, latents_};
    tbb::enumerable_thread_specific<ActivationRanges> ranges(network_.activations);
    tbb::enumerable_thread_specific<PassResult> results(std::cref(network_));
    run_jobs((order_.size() + kPassTiles - 1) / kPassTiles, [&](size_t pass) {
      results.local().tiles = pass_tiles(order_, pass);
      passes_.local().measure(context, results.local(), ranges.local());
    });
    ActivationRanges all(network_.activations);
    for (const ActivationRanges& some : ranges) all.include(some.low.data(), some.high.data());
    return all;
  }

  void set_quantiser(const Quantiser& quantiser) override { quantiser_ = &quantiser; }

  void upload_classes() override {
    for (TierState& tier : latents_) tier.tiled()->follow_classes();
    tile_fields_ = fields_by_tile(set_, grids_);
  }

  void download() override {
    for (const TierState& tier : latents_) {
      if (const TiledState* tiled = tier.tiled()) tiled->write_back();
    }
  }

  void download_network() override {}

 private:
  struct Update {
    int layer;
    int matrix;
  };

  static std::span<const uint32_t> pass_tiles(std::span<const uint32_t> tiles, size_t pass) {
    return tiles.subspan(pass * kPassTiles, std::min<size_t>(kPassTiles, tiles.size() - pass * kPassTiles));
  }

  void start_epoch(const EpochPlan& plan) {
    for (uint32_t t = 0; t < latents_.size(); ++t) latents_[t].advance(plan, seed_, t);
    for (size_t l = 0; plan.rounds && l < optimisers_.size(); ++l) {
      optimisers_[l].freeze(quantiser_->layers[l],
                            plan.weight_freeze_distance[static_cast<int>(network_.layers[l].kind)]);
    }
    const double all_errors = std::accumulate(tile_errors_.begin(), tile_errors_.end(), 0.0);
    mean_error_ = all_errors / static_cast<double>(tile_errors_.size());
    const uint32_t key = stream_key(seed_, RandomStream::order, plan.index);
    for (uint32_t i = 1; i < order_.size(); ++i) std::swap(order_[i], order_[mix(key + i) % (i + 1)]);
  }

  // Hard tiles share passes, whose every position then gives the shared layers a gradient: in an atlas, a few
  // edges hold most of what there is to learn. Before that go their fields, as a pass pays for its richest
  // tile.
  void assign_tiles(std::span<uint32_t> tiles, const EpochPlan& plan) {
    std::ranges::stable_sort(tiles, std::greater(), [&](uint32_t tile) {
      return std::pair(tile_fields_[tile], tile_errors_[tile]);
    });
    active_ = std::span(results_).first((tiles.size() + kPassTiles - 1) / kPassTiles);
    const auto with_mips =
        static_cast<size_t>(std::ceil(plan.mip_share * static_cast<float>(active_.size())));
    const size_t shift = mix(step_) % active_.size();
    for (size_t pass = 0; pass < active_.size(); ++pass) {
      PassResult& result = active_[pass];
      result.tiles = pass_tiles(tiles, pass);
      result.fields = tile_fields_[result.tiles[0]];
      const bool has_mips = std::any_of(result.tiles.begin(), result.tiles.end(), [&](uint32_t tile) {
        return set_.tiers[set_.tiles[tile].tier].mips > 1;
      });
      // Evenly spread over hard and easy passes.
      const bool takes_mips = (pass * with_mips + shift) % active_.size() < with_mips;
      PassNeeds needs{.mean_error = mean_error_};
      for (const uint32_t tile : result.tiles) {
        needs.worst_error = std::max(needs.worst_error, tile_errors_[tile]);
        needs.deepest_mip = std::max(needs.deepest_mip, set_.tiers[set_.tiles[tile].tier].first_mip);
      }
      result.positions =
          PositionSample(thinning_for(plan, needs), has_mips && takes_mips, pass + mix(~step_));
    }
  }

  void run_step(const PassContext& context, float rate, EpochErrors& errors) {
    ++step_;
    run_jobs(optimisers_.size() + active_.size(), [&](size_t job) {
      if (job < optimisers_.size()) {
        optimisers_[job].refresh_bases(step_);
      } else {
        passes_.local().train(context, active_[job - optimisers_.size()]);
      }
    });
    run_jobs(1 + updates_.size(), [&](size_t job) {
      if (job == 0) {
        collect_tiles(context, errors);
      } else {
        const auto [layer, matrix] = updates_[job - 1];
        sum_gradients(layer, matrix);
        optimisers_[layer].update(matrix, step_, rate);
      }
    });
  }

  void collect_tiles(const PassContext& context, EpochErrors& errors) {
    for (const PassResult& result : active_) {
      if (context.learns_latents) result.prefetch_records(context, RecordUse::add_gradients);
      for (size_t t = 0; t < result.tiles.size(); ++t) {
        const TrainingTile tile = set_.tiles[result.tiles[t]];
        if (context.learns_latents) result.record_gradients[t].add_to_gradients(latents_[tile.tier], tile);
        const OutputValues& squares = result.squared_errors[t][0];
        const float error =
            std::inner_product(squares.begin(), squares.end(), set_.loss_weights.begin(), 0.0F);
        // A run that diverges goes on to the end of its epoch, and its tiles must still sort.
        tile_errors_[result.tiles[t]] = std::isfinite(error) ? error : 0;
        if (!errors.of_tiles.empty()) {
          errors.of_tiles[result.tiles[t]] =
              std::inner_product(squares.begin(), squares.end(), context.weights->outputs.begin(), 0.0F);
        }
        const TrainingTier& tier = set_.tiers[tile.tier];
        for (int depth = 0; depth < std::min(tier.mips, result.positions.mips); ++depth) {
          ++errors.tiles[tier.first_mip + depth];
          for (int o = 0; o < set_.outputs; ++o)
            errors.squares[tier.first_mip + depth][o] += result.squared_errors[t][depth][o];
        }
      }
    }
  }

  void sum_gradients(int l, int matrix) {
    WeightOptimiser& optimiser = optimisers_[l];
    optimiser.clear_gradients(matrix);
    for (size_t pass = 0; pass < active_.size(); ++pass) {
      if (l == 0 && pass + 1 < active_.size()) active_[pass + 1].prefetch_synthesis_gradients(matrix);
      active_[pass].add_gradients(network_, l, matrix, optimiser.gradient, optimiser.bias_gradient);
    }
  }

  const TrainingSet& set_;
  FloatNetwork& network_;
  const std::vector<TierLatents>& grids_;
  uint32_t seed_;
  int tiles_per_step_;
  int step_ = 0;
  const Quantiser* quantiser_ = nullptr;
  std::vector<uint32_t> order_;
  std::vector<float> tile_errors_;  // Of their first mips, when last visited.
  std::vector<int> tile_fields_;
  double mean_error_ = 0;
  std::vector<TierState> latents_;
  std::vector<WeightOptimiser> optimisers_;
  std::vector<Update> updates_;
  std::vector<PassResult> results_;
  std::span<PassResult> active_;
  tbb::enumerable_thread_specific<Pass> passes_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const TrainingSet& set, Parameters& parameters,
                                          const Schedule& schedule, uint32_t seed) {
  return std::make_unique<CpuBackend>(set, parameters, schedule, seed);
}

}  // namespace weft::encoder
