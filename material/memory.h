#pragma once

#include <cstdint>

namespace weft {

// Throws std::runtime_error, with both amounts, if `needed` is more than `available`.
void require_memory(uint64_t needed, uint64_t available);

}  // namespace weft
