#include "platform/pages.h"

#include <sys/mman.h>

#include <memory>

namespace weft::os {

void prefer_large_pages([[maybe_unused]] std::span<std::byte> memory) {
#ifdef MADV_HUGEPAGE
  constexpr size_t kLargePage = 2 << 20;
  void* first = memory.data();
  size_t size = memory.size();
  if (std::align(kLargePage, kLargePage, first, size) != nullptr)
    madvise(first, size - size % kLargePage, MADV_HUGEPAGE);
#endif
}

}  // namespace weft::os
