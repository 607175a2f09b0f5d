// Compiles device code for a real card, and reports what it costs there. Programs are found on PATH.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "gpu/source.h"

namespace weft::emulator {

enum class Tool { kNvcc, kNvrtc, kClangHip };

struct KernelCost {
  int registers = 0;    // On AMD, vector and accumulator registers.
  int spill_bytes = 0;  // Of a thread's registers, to memory.
  int stack_bytes = 0;  // Spills, and arrays that could not live in registers.
  int shared_bytes = 0;
  // These are 0 and empty for NVIDIA's cards if nvdisasm is missing. Padding does not count.
  int instructions = 0;
  int loops = 0;  // Branches backwards, on NVIDIA's cards. Without any, no instruction runs twice.
  std::string disassembly;
};

struct Compiled {
  bool ok = false;
  std::string log;  // Errors and warnings, and nothing else.
  std::map<std::string, KernelCost> kernels;
};

// Compiles only the device pass. Nullopt if the tool is missing, which a test reports as a skip.
[[nodiscard]] std::optional<Compiled> compile_with(Tool tool, const gpu::Source& source,
                                                   const std::string& architecture);

}  // namespace weft::emulator
