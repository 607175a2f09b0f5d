#pragma once

#include <cstddef>

#ifndef __x86_64__
#include <ucontext.h>
#endif

namespace weft::emulator {

// A stack, and a place in it at which to go on.
class Fibre {
 public:
  // Stands for the stack of the caller.
  Fibre() = default;
  // `entry` must never return. `index` staggers the stacks, which would otherwise share cache sets.
  Fibre(void (*entry)(), int index);
  ~Fibre();
  Fibre(const Fibre&) = delete;
  Fibre& operator=(const Fibre&) = delete;

  // Call it on the running fibre. Returns when another switches back.
  void switch_to(Fibre& next);

 private:
  static void start();

  void (*entry_)() = nullptr;
  void* mapping_ = nullptr;
  const void* bottom_ = nullptr;
  size_t size_ = 0;
#ifdef __x86_64__
  void* stack_pointer_ = nullptr;
#else
  ucontext_t context_{};
#endif
};

}  // namespace weft::emulator
