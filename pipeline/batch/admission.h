#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace weft::batch {

struct Capacity {
  size_t devices = 1;
  size_t jobs_per_device = 1;
  uint64_t memory = UINT64_MAX;
};

// Calls `work(job, device)` for each job in order, as soon as there is room for it: a place on the least busy
// device, and its share of the memory. A job that needs more than all of the memory runs alone.
// Jobs run in the caller's oneTBB arena, whose spare threads help with their parallel loops.
// After a job throws no more are started, and the exception comes out once the others have ended.
void run_within(const Capacity& capacity, const std::vector<uint64_t>& memory_needs,
                const std::function<void(size_t job, size_t device)>& work);

}  // namespace weft::batch
