#pragma once

#include <functional>

namespace weft {

// Runs `work` with that many threads for its parallel loops, or with every core if `threads` is 0.
void with_threads(int threads, const std::function<void()>& work);

}  // namespace weft
