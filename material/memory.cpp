#include "material/memory.h"

#include <fmt/core.h>

#include <stdexcept>

namespace weft {

void require_memory(uint64_t needed, uint64_t available) {
  if (needed <= available) return;
  throw std::runtime_error(fmt::format(
      "it needs about {} MB of memory, and {} MB is available; free some, or use a smaller size or budget",
      (needed + 999'999) / 1'000'000, available / 1'000'000));
}

}  // namespace weft
