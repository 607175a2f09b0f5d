#pragma once

#include <filesystem>

#include "gpu/source.h"

namespace weft::emulator {

// Compiles device code into a shared library for the emulator, with this build's compiler and sanitizers,
// unless the build folder has it. Each kernel NAME gains a KernelEntry named weft_entry_NAME.
[[nodiscard]] std::filesystem::path compile_for_host(gpu::Source source, gpu::MatrixUnit unit, int wave_size,
                                                     int optimisation);

}  // namespace weft::emulator
