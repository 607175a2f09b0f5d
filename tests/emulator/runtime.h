// What emulated device code calls. It includes nothing, so that kernels compile quickly.
#pragma once

namespace weft::emulator {

enum class Operation {
  kExit,
  kBlockBarrier,
  kWaveBarrier,
  kShuffle,
  kMultiplyBytes,
  kMultiplyHalves,
  kLoadMatrices
};

// A point at which threads wait for each other.
struct Collective {
  Operation operation;
  const char* file;
  int line;
  int number = 0;  // A shuffle's source lane, the words of a in a product, or whether a load transposes.
  int unit = 0;    // WEFT_MATRIX_UNIT.
  void* result = nullptr;
  const int* a = nullptr;
  const int* b = nullptr;
};

struct Position {
  int thread, threads, block, blocks;
};

using Size = decltype(sizeof(0));

// How the emulated device finds and calls a kernel.
struct KernelEntry {
  int most_threads;
  int parameter_count;
  const Size* parameter_sizes;
  void (*call)(const void* const* arguments);
};

}  // namespace weft::emulator

extern "C" {
// The result never changes within a thread.
__attribute__((const)) weft::emulator::Position weft_emulator_position();
void weft_emulator_join(const weft::emulator::Collective* collective);
// The block's memory for the declaration that `key` stands for.
void* weft_emulator_shared(const void* key, weft::emulator::Size size);
// Runs a grid that calls `thread` with a copy of `closure`. From a kernel, it runs after that kernel.
void weft_emulator_launch(int blocks, int threads, int wave_size, void (*thread)(const void*),
                          const void* closure, weft::emulator::Size size);
[[noreturn]] void weft_emulator_fail(const char* reason);
}
