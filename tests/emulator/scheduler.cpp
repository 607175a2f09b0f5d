#include "tests/emulator/scheduler.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>
#include <random>

#include "tests/emulator/fibre.h"
#include "tests/emulator/matrix_unit.h"
#include "tests/emulator/runtime.h"

namespace weft::emulator {
namespace {

constexpr size_t kMostSharedBytes = 48 << 10;  // Of static arrays, on NVIDIA's cards.
constexpr Collective kExit{Operation::kExit, "", 0};

bool same_place(const Collective& a, const Collective& b) {
  return a.operation == b.operation && a.line == b.line;
}

std::string whereabouts(const Collective& at) {
  if (at.operation == Operation::kExit) return "has returned";
  const char* names[] = {"",       "block_barrier", "wave_barrier", "shuffle",
                         "mma_i8", "mma_f16",       "load_matrices"};
  return fmt::format("waits at {} ({}:{})", names[static_cast<int>(at.operation)], at.file, at.line);
}

// They are kept between launches, each waiting at the end of its last kernel.
thread_local std::deque<Fibre> fibres;

class Launch;
thread_local Launch* running = nullptr;

class Launch {
 public:
  Launch(gpu::Grid grid, int wave_size, uint32_t seed, const std::function<void()>& body)
      : grid_(grid), wave_size_(wave_size), body_(body), random_(seed), waiting_(grid.threads) {}

  // Returns why it failed, or nothing.
  std::string run() {
    while (std::ssize(fibres) < grid_.threads)
      fibres.emplace_back(run_threads, static_cast<int>(fibres.size()));
    std::vector<int> blocks;
    shuffle_range(blocks, 0, grid_.blocks);
    for (const int block : blocks) {
      block_ = block;
      for (Shared& shared : shared_) poison(shared.bytes);
      start_waves();
      host_.switch_to(fibres[thread_ = lanes_[0]]);
      if (!failure_.empty()) break;
    }
    return failure_;
  }

  [[nodiscard]] Position position() const { return {thread_, grid_.threads, block_, grid_.blocks}; }

  void join(const Collective& collective) {
    Fibre& self = fibres[thread_];
    waiting_[thread_] = &collective;
    if (++next_lane_ == lanes_.size() && !end_round()) return self.switch_to(host_);
    self.switch_to(fibres[thread_ = lanes_[next_lane_]]);
  }

  void* shared(const void* key, size_t size) {
    for (Shared& shared : shared_)
      if (shared.key == key) return shared.bytes.data();
    shared_size_ += size;
    if (shared_size_ > kMostSharedBytes) fail("shared memory is over 48 KiB");
    poison(shared_.emplace_back(Shared{key, std::vector<std::byte>(size)}).bytes);
    return shared_.back().bytes.data();
  }

  [[noreturn]] void fail(const char* reason) {
    failure_ = fmt::format("block {}, thread {}: {}", block_, thread_, reason);
    fibres[thread_].switch_to(host_);
    std::abort();
  }

  std::vector<std::function<void()>> children;  // What its threads have launched.

 private:
  struct Shared {
    const void* key;
    std::vector<std::byte> bytes;  // An allocation of its own, so that ASan sees its ends.
  };

  static void run_threads() {
    for (;;) {
      running->body_();
      running->join(kExit);
    }
  }

  void shuffle_range(std::vector<int>& order, int first, int count) {
    order.resize(count);
    std::iota(order.begin(), order.end(), first);
    std::shuffle(order.begin(), order.end(), random_);
  }

  void start_waves() {
    shuffle_range(waves_, 0, (grid_.threads + wave_size_ - 1) / wave_size_);
    start_next_wave();
  }

  void start_next_wave() {
    first_ = waves_.back() * wave_size_;
    waves_.pop_back();
    shuffle_range(lanes_, first_, std::min(wave_size_, grid_.threads - first_));
    next_lane_ = 0;
  }

  bool refuse(const std::string& reason) {
    failure_ = fmt::format("block {}: {}", block_, reason);
    return false;
  }

  bool all_together(int first, int count) {
    for (int thread = first + 1; thread < first + count; ++thread) {
      if (same_place(*waiting_[first], *waiting_[thread])) continue;
      return refuse(fmt::format("deadlock by divergence: thread {} {}, but thread {} {}", first,
                                whereabouts(*waiting_[first]), thread, whereabouts(*waiting_[thread])));
    }
    return true;
  }

  // Every lane of the wave has stopped. Picks what runs next; false if the block has ended or failed.
  bool end_round() {
    const int count = static_cast<int>(lanes_.size());
    if (!all_together(first_, count)) return false;
    const Operation operation = waiting_[first_]->operation;
    if (operation != Operation::kExit && operation != Operation::kBlockBarrier) {
      // Between them, these give either order of any two lanes.
      std::swap(lanes_[0], lanes_[random_() % count]);
      if (random_() % 4 != 0) std::reverse(lanes_.begin(), lanes_.end());
      next_lane_ = 0;
      return operation == Operation::kWaveBarrier || exchange(std::span(waiting_).subspan(first_, count));
    }
    if (!waves_.empty()) {
      start_next_wave();
      return true;
    }
    if (!all_together(0, grid_.threads) || operation == Operation::kExit) return false;
    start_waves();
    return true;
  }

  bool exchange(std::span<const Collective* const> wave) {
    if (std::ssize(wave) < wave_size_)
      return refuse(fmt::format("a wave of only {} lanes {}", wave.size(), whereabouts(*wave[0])));
    if (wave[0]->operation == Operation::kLoadMatrices) {
      distribute_matrices(wave);
      return true;
    }
    if (wave[0]->operation != Operation::kShuffle) {
      const char* problem = multiply_fragments(wave);
      return problem == nullptr || refuse(problem);
    }
    for (const Collective* lane : wave) {
      if (lane->number < 0 || lane->number >= wave_size_)
        return refuse(fmt::format("a thread {} for lane {}", whereabouts(*lane), lane->number));
      *static_cast<int*>(lane->result) = *wave[lane->number]->a;
    }
    return true;
  }

  const gpu::Grid grid_;
  const int wave_size_;
  const std::function<void()>& body_;
  std::mt19937 random_;
  Fibre host_;
  std::vector<const Collective*> waiting_;  // By thread.
  std::vector<Shared> shared_;
  size_t shared_size_ = 0;
  std::vector<int> waves_;  // Those that have yet to reach the block's next barrier.
  std::vector<int> lanes_;  // The running wave's threads, in the order of this round.
  size_t next_lane_ = 0;
  int first_ = 0;  // The running wave's first thread.
  int block_ = 0;
  int thread_ = 0;
  std::string failure_;
};

}  // namespace

void run(gpu::Grid grid, int wave_size, uint32_t seed, const std::function<void()>& thread) {
  Launch launch(grid, wave_size, seed, thread);
  running = &launch;
  const std::string failure = launch.run();
  running = nullptr;
  if (!failure.empty()) {
    fibres.clear();
    throw gpu::Error(failure);
  }
  for (const auto& child : launch.children) child();
}

void poison(std::span<std::byte> memory) {
  const uint32_t pattern = 0xffa5fda5;
  if (!memory.empty()) std::memcpy(memory.data(), &pattern, std::min(sizeof(pattern), memory.size()));
  for (size_t done = sizeof(pattern); done < memory.size(); done *= 2)
    std::memcpy(&memory[done], memory.data(), std::min(done, memory.size() - done));
}

}  // namespace weft::emulator

using weft::emulator::running;

weft::emulator::Position weft_emulator_position() { return running->position(); }
void weft_emulator_join(const weft::emulator::Collective* collective) { running->join(*collective); }
void* weft_emulator_shared(const void* key, size_t size) { return running->shared(key, size); }
void weft_emulator_fail(const char* reason) { running->fail(reason); }

void weft_emulator_launch(int blocks, int threads, int wave_size, void (*thread)(const void*),
                          const void* closure, size_t size) {
  static thread_local uint32_t seed = 0;
  const auto* bytes = static_cast<const char*>(closure);
  const auto launch = [=, copy = std::vector(bytes, bytes + size)] {
    if (blocks < 1 || threads < 1 || threads > 1024) throw weft::gpu::Error("a launch has an invalid grid");
    weft::emulator::run({blocks, threads}, wave_size, ++seed, [&] { thread(copy.data()); });
  };
  running != nullptr ? running->children.push_back(launch) : launch();
}
