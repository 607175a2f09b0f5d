// NVRTC and hipRTC. They need no card and no driver.
#pragma once

#include <string>
#include <vector>

#include "gpu/cache.h"
#include "gpu/source.h"
#include "gpu/vendor_api.h"

namespace weft::gpu {

struct Binary {
  std::string code;  // What the driver loads.
  std::string log;   // Warnings.
};

class Compiler {
 public:
  // Prefers a release that a driver for `driver_major` can run; 0 prefers the newest.
  // Throws gpu::Error if the library is missing.
  explicit Compiler(Kind kind, int driver_major = 0);

  // Such as "NVRTC 13.0".
  [[nodiscard]] const std::string& version() const { return version_; }

  // Throws gpu::Error, with the log.
  [[nodiscard]] Binary compile(const Source& source, const std::string& architecture,
                               const std::vector<std::string>& more_options = {}) const;
  // The code from `cache`, or else compiled and stored there.
  [[nodiscard]] std::string code_for(const Source& source, const std::string& architecture,
                                     const KernelCache& cache) const;

 private:
  [[nodiscard]] std::vector<std::string> options_for(const std::string& architecture) const;

  Kind kind_;
  CompilerApi api_;
  std::string version_;
  std::string identity_;
};

}  // namespace weft::gpu
