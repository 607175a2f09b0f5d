#pragma once

#include "formats/container/model.h"
#include "gpu/device.h"

namespace weft {

// Decodes on a GPU with the generated rectangle kernel, compiled at run time. The kernel depends only on
// the shape, so the compiler's cache serves every material of that shape. Failures throw gpu::Error.
class DeviceDecoder {
 public:
  // The device must outlive it.
  DeviceDecoder(gpu::Device& device, const container::Model& model);

  // Every channel's codes for some whole rows of a mip, interleaved.
  [[nodiscard]] std::vector<uint16_t> rows(int mip, int first_row, int count) const;

 private:
  gpu::Device& device_;
  int width_;
  int channels_;
  gpu::Module module_;
  gpu::Buffer material_;
};

}  // namespace weft
