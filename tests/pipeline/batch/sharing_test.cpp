#include <gtest/gtest.h>
#include <tbb/parallel_for.h>

#include <latch>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include "pipeline/batch/admission.h"
#include "pipeline/batch/plan/workload.h"
#include "platform/threads.h"

namespace weft::batch {
namespace {

TEST(Admission, JobsStayWithinTheMemoryAndTheirDevices) {
  std::mt19937 random(1);
  std::vector<uint64_t> needs(200);
  for (uint64_t& need : needs) need = 1 + random() % 60;
  needs[50] = 500;
  std::mutex mutex;
  std::array<int, 2> running{};
  uint64_t memory = 0;
  std::multiset<size_t> started;
  const auto work = [&](size_t job, size_t device) {
    std::unique_lock lock(mutex);
    started.insert(job);
    memory += needs[job];
    EXPECT_LE(++running.at(device), 2);
    EXPECT_TRUE(memory <= 100 || memory == 500) << memory;
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    lock.lock();
    memory -= needs[job];
    --running.at(device);
  };
  with_threads(6, [&] { run_within({2, 2, 100}, needs, work); });
  EXPECT_EQ(started.size(), needs.size());
  EXPECT_EQ(std::set(started.begin(), started.end()).size(), needs.size());
}

TEST(Admission, EveryDeviceIsKeptBusyAndJobsStartInOrder) {
  std::latch all_busy(3);
  std::array<size_t, 3> devices{};
  with_threads(3, [&] {
    run_within({3, 2, 100}, {30, 30, 30}, [&](size_t job, size_t device) {
      devices.at(job) = device;
      all_busy.arrive_and_wait();
    });
  });
  EXPECT_EQ(devices, (std::array<size_t, 3>{0, 1, 2}));
  std::vector<size_t> order;
  run_within({1, 1, 100}, {1, 1, 1, 1}, [&](size_t job, size_t) { order.push_back(job); });
  EXPECT_EQ(order, (std::vector<size_t>{0, 1, 2, 3}));
}

TEST(Admission, AJobThatThrowsCutsNoOtherShort) {
  std::latch both_started(2);
  std::atomic<int> steps = 0;
  const auto work = [&](size_t job, size_t) {
    both_started.arrive_and_wait();
    if (job == 0) throw Interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    tbb::parallel_for(0, 1000, [&](int) { ++steps; });
  };
  EXPECT_THROW(with_threads(2, [&] { run_within({1, 2, 100}, {1, 1, 1}, work); }), Interrupted);
  EXPECT_EQ(steps, 1000);
}

TEST(Shards, HoldEveryItemOnceLargestFirstAndDifferByAtMostOne) {
  std::mt19937 random(2);
  std::vector<Item> items(500);
  std::vector<Item*> all;
  for (Item& item : items) {
    item.options = std::make_shared<MaterialOptions>();
    item.material.width = item.material.height = 256 << random() % 5;
    all.push_back(&item);
  }
  for (const size_t count : {1, 7, 64, 1000}) {
    std::multiset<Item*> seen;
    std::set<int64_t> texels;
    for (const std::vector<Item*>& shard : split_into_shards(all, count)) {
      EXPECT_TRUE(std::ranges::is_sorted(shard, std::greater(),
                                         [](const Item* item) { return item->material.width; }));
      seen.insert(shard.begin(), shard.end());
      texels.insert(std::accumulate(
          shard.begin(), shard.end(), int64_t{0},
          [](int64_t sum, const Item* item) { return sum + item->material.width * item->material.height; }));
    }
    EXPECT_EQ(seen, std::multiset(all.begin(), all.end()));
    EXPECT_LE(*texels.rbegin() - *texels.begin(), 4096 * 4096) << count;
  }
}

}  // namespace
}  // namespace weft::batch
