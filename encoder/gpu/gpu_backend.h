// Training on a card. An epoch is one graph: the host sends its plan, and reads back its errors.
#pragma once

#include <mutex>

#include "encoder/gpu/device_state.h"

namespace weft::encoder {

// A device that training runs take turns on.
struct Card {
  explicit Card(std::unique_ptr<gpu::Device> opened) : device(std::move(opened)) {}

  std::unique_ptr<gpu::Device> device;
  std::mutex turn;
};

// Failures throw gpu::Error.
class GpuBackend final : public Backend {
 public:
  // Waits for the card, and keeps it until it is destroyed.
  GpuBackend(std::shared_ptr<Card> card, const TrainingSet& set, Parameters& parameters,
             const Schedule& schedule, uint32_t seed);

  EpochErrors run_epoch(const EpochPlan& plan, const LossWeights& weights,
                        const ProgressCallback& progress) override;
  ActivationRanges measure_ranges() override;
  void set_quantiser(const Quantiser& quantiser) override { state_.upload_scales(quantiser); }
  void upload_classes() override { state_.upload_classes(); }
  void download() override { state_.download_parameters(); }

  [[nodiscard]] const DeviceState& state() const { return state_; }

 private:
  [[nodiscard]] gpu::Grid pass_grid() const;
  void launch_epoch();
  void launch_step(int index, int tiles);
  void upload_epoch(const EpochPlan& plan, const LossWeights& weights);
  void upload_steps(const EpochPlan& plan);
  [[nodiscard]] EpochErrors download_errors() const;
  [[nodiscard]] std::vector<float> download_tile_errors(const LossWeights& weights) const;

  std::shared_ptr<Card> card_;
  std::lock_guard<std::mutex> turn_;
  gpu::Device& device_;
  const TrainingSet& set_;
  const FloatNetwork& network_;
  uint32_t seed_;
  int tiles_per_step_;
  int step_ = 0;
  bool has_latent_gradients_ = false;
  DeviceState state_;
  gpu::Module module_;
  gpu::Graph epoch_;
};

[[nodiscard]] BackendFactory gpu_backend_factory(std::shared_ptr<Card> card);

}  // namespace weft::encoder
