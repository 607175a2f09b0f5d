// Runs a grid on the calling thread, with a fibre for each thread of a block.
//
// Blocks run one at a time. A wave runs all the way to its next block barrier before another wave moves, and
// a lane runs to its next wave operation before another lane moves. The seed picks each of these orders, so
// code that lacks a barrier reads stale or poisoned memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "gpu/device.h"

namespace weft::emulator {

// Calls `thread` once for each thread. Throws gpu::Error for what a GPU leaves undefined or hangs on.
void run(gpu::Grid grid, int wave_size, uint32_t seed, const std::function<void()>& thread);

// Fills memory that nothing has written. It reads as NaN, as a float or as halves.
void poison(std::span<std::byte> memory);

}  // namespace weft::emulator
