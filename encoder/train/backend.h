// What a device must do to train. The trainer, which drives it, holds every decision.
#pragma once

#include <functional>
#include <memory>

#include "encoder/train/latents.h"
#include "encoder/train/quantiser.h"
#include "encoder/train/schedule.h"

namespace weft::encoder {

struct LossWeights {
  std::array<float, container::kMaxMips> mips{};
  OutputValues outputs{};
};

// What one epoch saw, with its noise, in the network's units.
struct EpochErrors {
  std::array<std::array<double, container::kMaxChannels>, container::kMaxMips> squares{};
  std::array<size_t, container::kMaxMips> tiles{};  // How many were visited, for each mip.
  std::vector<float> of_tiles{};  // Weighted, in each tile's first mip. Only if the plan measures them.
};

struct Parameters {
  FloatNetwork network;
  std::vector<TierLatents> latents;
};

// Called between steps with the share of the work that is done. It may throw to stop.
using ProgressCallback = std::function<void(double done)>;

class Backend {
 public:
  virtual ~Backend() = default;

  // Moves the latents by the last epoch's gradient, then visits every tile once, in steps that each
  // move the weights.
  virtual EpochErrors run_epoch(const EpochPlan& plan, const LossWeights& weights,
                                const ProgressCallback& progress) = 0;
  virtual ActivationRanges measure_ranges() = 0;
  // For epochs whose plan rounds. The quantiser outlives the back end's use of it.
  virtual void set_quantiser(const Quantiser& quantiser) = 0;
  // Called when the classes of the parameters' fine grids have changed.
  virtual void upload_classes() {}
  // Brings the parameters that the back end was made with up to date.
  virtual void download() = 0;
  // The same, but it may leave the latents out.
  virtual void download_network() { download(); }
};

using BackendFactory =
    std::function<std::unique_ptr<Backend>(const TrainingSet&, Parameters&, const Schedule&, uint32_t seed)>;

// It takes a tiled grid's levels out of the parameters, until download().
[[nodiscard]] std::unique_ptr<Backend> make_cpu_backend(const TrainingSet& set, Parameters& parameters,
                                                        const Schedule& schedule, uint32_t seed);

}  // namespace weft::encoder
