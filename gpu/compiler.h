// NVRTC and hipRTC. They need no card and no driver.
#pragma once

#include <string>
#include <vector>

#include "gpu/cache.h"
#include "gpu/source.h"
#include "gpu/vendor_api.h"

namespace weft::gpu {

struct Binary {
  std::string code;  // What the driver loads: machine code, or PTX for a card that NVRTC does not know.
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
  void check(int status) const;
  // The architecture itself or, if NVRTC does not know it, the newest virtual one that it can run.
  [[nodiscard]] std::string target_for(const std::string& architecture) const;
  [[nodiscard]] std::vector<std::string> options_for(const std::string& architecture) const;

  Kind kind_;
  CompilerApi api_;
  std::string version_;
  std::string identity_;
  std::vector<int> capabilities_;  // Those that NVRTC knows, such as 89.
};

}  // namespace weft::gpu
