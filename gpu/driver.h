// The CUDA driver or the HIP runtime, loaded and started.
#pragma once

#include <memory>
#include <string_view>

#include "gpu/device.h"
#include "gpu/vendor_api.h"

namespace weft::gpu {

class Driver : public DriverApi {
 public:
  // Throws gpu::Error if it is missing, does not start, or has no device.
  explicit Driver(Kind kind);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] int major_version() const { return major_version_; }
  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] DeviceInfo describe(int index) const;
  // The driver's own number for a device.
  [[nodiscard]] int device_at(int index) const;

  // Throws gpu::Error unless `status` is 0. `action` completes "could not".
  void check(int status, std::string_view action) const;

 private:
  [[nodiscard]] std::string architecture_of(int index) const;
  [[nodiscard]] int read_attribute(int which, int index) const;

  Kind kind_;
  int major_version_ = 0;
  int count_ = 0;
  size_t architecture_offset_ = kHip5ArchitectureOffset;
};

[[nodiscard]] std::unique_ptr<Device> open_on_driver(const Driver& driver, int index);

}  // namespace weft::gpu
