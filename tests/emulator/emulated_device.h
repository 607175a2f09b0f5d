// A gpu::Device that compiles device code with the host's compiler and runs it as scheduler.h describes.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "gpu/device.h"

namespace weft::emulator {

// Those that device code must compile for.
inline constexpr std::array kArchitectures = {"sm_75",   "sm_80",   "sm_89",   "sm_90",  "sm_120",
                                              "gfx1030", "gfx1100", "gfx1201", "gfx90a", "gfx942"};
// One for each matrix unit, and for each wave size without one. Others are emulated exactly as one of these.
inline constexpr std::array kDistinctArchitectures = {"sm_75",   "sm_80",   "gfx1030", "gfx906",
                                                      "gfx1100", "gfx1201", "gfx90a",  "gfx942"};

struct Options {
  uint32_t seed = 1;     // For the order of blocks, waves and lanes.
  int optimisation = 1;  // 0 compiles several times sooner, and 2 runs faster.
  uint64_t memory = uint64_t{4} << 30;
  int multiprocessors = 2;
};

[[nodiscard]] std::unique_ptr<gpu::Device> make_device(const std::string& architecture,
                                                       const Options& options = {});
[[nodiscard]] std::unique_ptr<gpu::Device> make_device(gpu::MatrixUnit unit, int wave_size,
                                                       const Options& options = {});

}  // namespace weft::emulator
