// What one training run keeps on a card, and its way there and back.
#pragma once

#include "encoder/gpu/device_arrays.h"
#include "encoder/gpu/network_layout.h"
#include "encoder/train/backend.h"

namespace weft::encoder {

class DeviceState {
 public:
  // Uploads the targets and the parameters. Throws gpu::OutOfMemory.
  DeviceState(gpu::Device& device, const TrainingSet& set, Parameters& parameters, int tiles_per_step);
  DeviceState(const DeviceState&) = delete;
  DeviceState& operator=(const DeviceState&) = delete;

  void upload_scales(const Quantiser& quantiser);
  void upload_classes();
  void download_parameters();

  const NetworkLayout layout;
  DeviceArrays arrays;
  weft_train::Buffers buffers{};
  std::vector<weft_train::LatentArguments> grids;  // Each tier's fine one, then its coarse one.

 private:
  [[nodiscard]] LatentGrid& host_grid(const weft_train::LatentArguments& grid) const;
  void reserve_targets();
  void reserve_latents();
  void reserve_steps(size_t tiles_per_step);
  void reserve_network();
  void upload_targets();
  void upload_tiles();
  void upload_latents();
  void upload_network();

  const TrainingSet& set_;
  Parameters& parameters_;
  std::vector<int> first_records_;  // For each grid, among all tiers' of its kind.
};

}  // namespace weft::encoder
