#pragma once

#include <atomic>

namespace weft::os {

// Makes Ctrl-C and a termination request set the returned flag. A second one ends the process.
const std::atomic<bool>& catch_interrupts();

// Once this is set, a file that is being written fails after its present part.
inline std::atomic<bool> process_is_ending{false};

}  // namespace weft::os
