#pragma once

#include <string>
#include <vector>

#include "gpu/device.h"

namespace weft::emulator {

// Compiles CUDA source, host code and all, into a library whose extern "C" functions dlsym can find.
[[nodiscard]] gpu::Module load_cuda_library(gpu::Source source, const std::string& architecture);

// Runs a whole CUDA program, host code and all, on the runtime in cuda/, and returns its exit status.
// It includes <cuda_runtime.h> before its `int main(int, char**)`. The architecture may be AMD's.
[[nodiscard]] int run_cuda_program(gpu::Source source, const std::string& architecture,
                                   std::vector<std::string> arguments);

}  // namespace weft::emulator
