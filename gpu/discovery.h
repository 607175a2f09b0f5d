// Finding and opening GPUs. The vendors' libraries are loaded on first need, so none is needed to start.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/device.h"

namespace weft::gpu {

struct DeviceId {
  Kind kind = Kind::kCuda;
  int index = 0;
};

// `cuda`, `cuda:N`, `hip` or `hip:N`; nullopt for anything else.
[[nodiscard]] std::optional<DeviceId> parse_device_id(std::string_view text);

struct BackEnd {
  Kind kind = Kind::kCuda;
  std::vector<DeviceInfo> devices;
  std::string compiler;  // Such as "NVRTC 13.0", or empty.
  std::string problem;   // Why it cannot be used, and the way out. Empty if it can.
};

// CUDA, then HIP. A missing or failing driver is a `problem`, not an exception.
[[nodiscard]] std::vector<BackEnd> discover();

// Throws gpu::Error, which says why that device cannot be used.
[[nodiscard]] std::unique_ptr<Device> open_device(DeviceId id);

}  // namespace weft::gpu
