#pragma once

#include <functional>

namespace weft {

// Runs `work` with that many threads for its parallel loops, or with every core if `threads` is 0.
// It gets fewer if the system's limits on threads or address space have no room for them.
void with_threads(int threads, const std::function<void()>& work);

}  // namespace weft
