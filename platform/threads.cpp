#include "platform/threads.h"

#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <mutex>

#include "platform/limits.h"

namespace weft {
namespace {

// oneTBB's workers start each other, and end the process if that fails. So it is never asked for too many.
int grant_threads(int wanted) {
  static std::mutex mutex;
  static int granted = 1;  // Workers outlive their arena, and serve the next.
  const std::lock_guard lock(mutex);
  if (wanted > granted) {
    granted += os::affordable_threads(
        wanted - granted, tbb::global_control::active_value(tbb::global_control::thread_stack_size));
  }
  return std::min(wanted, granted);
}

}  // namespace

void with_threads(int threads, const std::function<void()>& work) {
  const int count = grant_threads(threads > 0 ? threads : tbb::this_task_arena::max_concurrency());
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, count);
  tbb::task_arena(count).execute(work);
}

}  // namespace weft
