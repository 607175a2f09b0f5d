#pragma once

#include <atomic>

namespace weft::os {

// Makes Ctrl-C and a termination request set the returned flag. A second one ends the process.
const std::atomic<bool>& catch_interrupts();

}  // namespace weft::os
