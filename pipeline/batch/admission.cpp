#include "pipeline/batch/admission.h"

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <algorithm>
#include <deque>
#include <mutex>

namespace weft::batch {
namespace {

class Admission {
 public:
  Admission(const Capacity& capacity, const std::vector<uint64_t>& needs,
            const std::function<void(size_t, size_t)>& work)
      : capacity_(capacity), needs_(needs), work_(work), running_(capacity.devices) {}

  void run() {
    {
      const std::lock_guard lock(mutex_);
      admit();
    }
    group_.wait();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  // Nothing waits for room, so a thread that has no job is free to help.
  void admit() {
    for (; next_ < needs_.size() && !failure_; ++next_) {
      const size_t device = std::ranges::min_element(running_) - running_.begin();
      const bool fits = memory_ == 0 || memory_ + needs_[next_] <= capacity_.memory;
      if (running_[device] == capacity_.jobs_per_device || !fits) return;
      ++running_[device];
      memory_ += needs_[next_];
      admitted_.emplace_back(next_, device);
      group_.run([this] { run_first_admitted(); });
    }
  }

  void run_first_admitted() {
    std::unique_lock lock(mutex_);
    const size_t job = admitted_.front().first;
    const size_t device = admitted_.front().second;
    admitted_.pop_front();
    lock.unlock();
    std::exception_ptr failure;
    try {
      // A thread that waits in one job's loop must not start another job beneath it.
      tbb::this_task_arena::isolate([&] { work_(job, device); });
    } catch (...) {
      // Left to oneTBB, it would cut the other jobs' loops short without a word, and spoil their files.
      failure = std::current_exception();
    }
    lock.lock();
    if (!failure_) failure_ = failure;
    --running_[device];
    memory_ -= needs_[job];
    admit();
  }

  const Capacity& capacity_;
  const std::vector<uint64_t>& needs_;
  const std::function<void(size_t, size_t)>& work_;
  tbb::task_group group_;
  std::mutex mutex_;
  std::vector<size_t> running_;                     // By device.
  std::deque<std::pair<size_t, size_t>> admitted_;  // Jobs and their devices. oneTBB keeps no order.
  uint64_t memory_ = 0;
  size_t next_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void run_within(const Capacity& capacity, const std::vector<uint64_t>& memory_needs,
                const std::function<void(size_t, size_t)>& work) {
  Admission(capacity, memory_needs, work).run();
}

}  // namespace weft::batch
