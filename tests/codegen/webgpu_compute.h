// Runs WGSL in Chromium's WebGPU. One browser serves the whole test program.
#pragma once

#include "tests/codegen/vulkan_compute.h"

namespace weft::test {

// Failures, and the compiler's warnings, throw std::runtime_error.
class WebGpuShader {
 public:
  WebGpuShader(std::string text, std::string entry);

  // The storage buffers get what the shader wrote. Bindings that it does not use are ignored.
  void run(Bindings& bindings, std::array<uint32_t, 3> groups);

 private:
  std::string text_;  // Until the browser has it.
  std::string entry_;
  int number_;
};

}  // namespace weft::test
