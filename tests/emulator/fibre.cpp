#include "tests/emulator/fibre.h"

#include <sys/mman.h>

#include <new>

#ifdef WEFT_SANITIZED
#include <sanitizer/asan_interface.h>
#endif

#ifdef __x86_64__
// swapcontext makes a system call, and a kernel switches at every shuffle.
extern "C" void weft_switch_stack(void** save, void* next);
asm(R"(
  .pushsection .text
  .globl weft_switch_stack
  .hidden weft_switch_stack
  .type weft_switch_stack, @function
weft_switch_stack:
  push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
  ret
  .popsection
)");
#endif

namespace weft::emulator {
namespace {

constexpr size_t kGuardSize = 64 << 10;
constexpr size_t kStackSize = 512 << 10;

thread_local Fibre* entered = nullptr;
[[maybe_unused]] thread_local Fibre* left = nullptr;

}  // namespace

Fibre::Fibre(void (*entry)(), int index) : entry_(entry), size_(kStackSize - index % 128 * 448) {
  mapping_ = mmap(nullptr, kGuardSize + kStackSize, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (mapping_ == MAP_FAILED) throw std::bad_alloc();
  mprotect(mapping_, kGuardSize, PROT_NONE);
  char* bottom = static_cast<char*>(mapping_) + kGuardSize;
  bottom_ = bottom;
#ifdef __x86_64__
  // Six registers, the address that the first switch returns to, and a null one that ends a backtrace.
  auto** frame = reinterpret_cast<void**>(bottom + size_) - 8;
  frame[6] = reinterpret_cast<void*>(&start);
  stack_pointer_ = frame;
#else
  getcontext(&context_);
  context_.uc_stack.ss_sp = bottom;
  context_.uc_stack.ss_size = size_;
  makecontext(&context_, start, 0);
#endif
}

Fibre::~Fibre() {
  if (mapping_ == nullptr) return;
#ifdef WEFT_SANITIZED
  // Its frames never returned, so their red zones are still marked.
  __asan_unpoison_memory_region(bottom_, size_);
#endif
  munmap(mapping_, kGuardSize + kStackSize);
}

void Fibre::start() {
#ifdef WEFT_SANITIZED
  __sanitizer_finish_switch_fiber(nullptr, &left->bottom_, &left->size_);
#endif
  entered->entry_();
}

void Fibre::switch_to(Fibre& next) {
  if (&next == this) return;
  entered = &next;
#ifdef WEFT_SANITIZED
  void* fake_stack = nullptr;
  left = this;
  __sanitizer_start_switch_fiber(&fake_stack, next.bottom_, next.size_);
#endif
#ifdef __x86_64__
  weft_switch_stack(&stack_pointer_, next.stack_pointer_);
#else
  swapcontext(&context_, &next.context_);
#endif
#ifdef WEFT_SANITIZED
  __sanitizer_finish_switch_fiber(fake_stack, &left->bottom_, &left->size_);
#endif
}

}  // namespace weft::emulator
