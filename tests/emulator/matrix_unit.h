#pragma once

#include <span>

#include "tests/emulator/runtime.h"

namespace weft::emulator {

// Does the matrix instruction that every lane of a wave waits at. Returns null, or why it could not.
[[nodiscard]] const char* multiply_fragments(std::span<const Collective* const> wave);

// ldmatrix with four matrices. Each lane's `a` is the row that it read.
void distribute_matrices(std::span<const Collective* const> wave);

}  // namespace weft::emulator
