// Kernels that are right or wrong by their argument, to show what the emulator catches.
#include "gpu/warp_half.h"

namespace faults {
using namespace weft_gpu;

// Two rounds of passing a value to thread `t ^ distance`. Barrier number `missing` is left out.
WEFT_KERNEL(128) pass_on(int* out, int distance, int missing) {
  WEFT_SHARED(slots, int[128]);
  const int t = thread_index();
  const auto barrier = [&](int number) {
    if (number != missing) distance < kWaveSize ? wave_barrier() : block_barrier();
  };
  slots[t] = t;
  barrier(0);
  const int first = slots[t ^ distance];
  barrier(1);
  slots[t] = first + 1000;
  barrier(2);
  out[t] = slots[t ^ distance];
}

WEFT_KERNEL(1) read_unwritten(float* out) {
  WEFT_SHARED(value, float);
  out[block_index()] = value;
  value = 1;
}

WEFT_KERNEL(64) take_tickets(int* counter, int* out) {
  out[atomic_add(counter, 1)] = 64 * block_index() + thread_index();
}

WEFT_KERNEL(64) misbehave(int* out, int fault) {
  if (fault == 0 && thread_index() < 32) block_barrier();
  if (fault == 1 && lane() == 3) block_barrier();
  if (fault == 1 && lane() != 3) block_barrier();
  if (fault == 2 && lane() < 16) shuffle(0, 0);
  if (fault == 3) shuffle_xor(0, 32);
  if (fault == 4) load_word(reinterpret_cast<char*>(out) + 1);
  if (fault == 5) {
    WEFT_SHARED(large, int[12289]);
    large[0] = 0;
  }
  if (fault == 6) {
    int c[8] = {}, a[4] = {lane()}, b[4] = {};
    mma_i8(c, a, b);
  }
  if (fault == 7) shuffle(0, 0);
  if (fault == 8) out[64] = 0;
  if (fault == 9) {
    WEFT_SHARED(small, int[4]);
    static_cast<int*>(small)[lane()] = 0;
  }
}

}  // namespace faults
