// What the machine, a control group and `ulimit` leave for this process.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::os {

// Bytes that this process can still allocate.
[[nodiscard]] uint64_t available_memory();

// How many of `wanted` further threads to start. They take at most half of the threads that are left, and a
// quarter of the address space, since the work and its libraries need some too.
[[nodiscard]] int affordable_threads(int wanted, size_t stack_bytes);

}  // namespace weft::os
