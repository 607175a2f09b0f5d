// The emulator's side of gpu/warp.h. To compile a kernel into a test, define WEFT_WAVE_SIZE and
// WEFT_MATRIX_UNIT, include this and then the kernel, and call it inside emulator::run (scheduler.h).
// A program can hold one such configuration; emulated_device.h has no such limit.
#ifndef WEFT_EMULATED
#define WEFT_EMULATED 1

#include "tests/emulator/runtime.h"

#define WEFT_DEVICE inline
#ifndef WEFT_KERNEL
#define WEFT_KERNEL(threads) extern "C" void
#endif
#define WEFT_SHARED(name, ...) \
  static char name##_key;      \
  auto& name =                 \
      *static_cast<::weft_gpu::Same<__VA_ARGS__>*>(weft_emulator_shared(&name##_key, sizeof(__VA_ARGS__)))
#define WEFT_CONSTANT [[maybe_unused]] alignas(16) static const
#define WEFT_UNROLL
#define WEFT_NO_UNROLL

namespace weft::emulator {

template <class T>
T argument_as(const void* bytes) {
  alignas(T) char copy[sizeof(T)];
  __builtin_memcpy(copy, bytes, sizeof(T));
  return *reinterpret_cast<T*>(copy);
}

template <auto Kernel, class Type = decltype(Kernel)>
struct EntryOf;
template <auto Kernel, class... Parameters>
struct EntryOf<Kernel, void (*)(Parameters...)> {
  // Braces, unlike a call's parentheses, take their arguments in order.
  struct InOrder {
    explicit InOrder(Parameters... values) { Kernel(values...); }
  };
  static void call([[maybe_unused]] const void* const* next) { InOrder{argument_as<Parameters>(*next++)...}; }
  static constexpr Size kSizes[] = {sizeof(Parameters)..., 0};
  static constexpr KernelEntry with(int threads) { return {threads, sizeof...(Parameters), kSizes, call}; }
};

inline void join(const Collective& collective) { weft_emulator_join(&collective); }

inline void check_alignment(const void* p, Size size) {
  if (reinterpret_cast<Size>(p) % size != 0) weft_emulator_fail("words are not aligned to their whole size");
}

}  // namespace weft::emulator

namespace weft_gpu {

#define WEFT_CALLER const char *file = __builtin_FILE(), int line = __builtin_LINE()

inline int thread_index() { return weft_emulator_position().thread; }
inline int thread_count() { return weft_emulator_position().threads; }
inline int block_index() { return weft_emulator_position().block; }
inline int block_count() { return weft_emulator_position().blocks; }
inline void block_barrier(WEFT_CALLER) {
  weft::emulator::join({weft::emulator::Operation::kBlockBarrier, file, line});
}
inline void wave_barrier(WEFT_CALLER) {
  weft::emulator::join({weft::emulator::Operation::kWaveBarrier, file, line});
}
inline int shuffle(int value, int from, WEFT_CALLER) {
  int result = 0;
  weft::emulator::join({weft::emulator::Operation::kShuffle, file, line, from, 0, &result, &value});
  return result;
}
inline int shuffle_xor(int value, int mask, WEFT_CALLER) {
  return shuffle(value, (thread_index() % WEFT_WAVE_SIZE) ^ mask, file, line);
}
// gpu/warp.h gives WEFT_MATRIX_UNIT's values, after this file.
#define emulated_mma(c, a, b) emulated_product(WEFT_MATRIX_UNIT, c, a, sizeof(a) / sizeof(int), b)
inline void emulated_product(int unit, int* c, const int* a, int words, const int* b, WEFT_CALLER) {
  weft::emulator::join({weft::emulator::Operation::kMultiplyBytes, file, line, words, unit, c, a, b});
}
inline void emulated_product(int unit, float* c, const int* a, int words, const int* b, WEFT_CALLER) {
  weft::emulator::join({weft::emulator::Operation::kMultiplyHalves, file, line, words, unit, c, a, b});
}
// Each lane reads its row as it arrives, so that a missing barrier before the load shows.
inline void emulated_load_matrices(int* words, const void* row, bool transposed, WEFT_CALLER) {
  int own[4];
  weft::emulator::check_alignment(row, sizeof(own));
  __builtin_memcpy(own, row, sizeof(own));
  weft::emulator::join({weft::emulator::Operation::kLoadMatrices, file, line, transposed, 0, words, own});
}

#undef WEFT_CALLER

inline int dot4(int a, int b, int sum) {
  const auto term = [=](int shift) {
    return static_cast<signed char>(a >> shift) * static_cast<signed char>(b >> shift);
  };
  return sum + (term(0) + term(8) + term(16) + term(24));
}
inline int permute_bytes(int lo, int hi, int s) {
  if ((s & ~0x7777) != 0) weft_emulator_fail("a byte selector has bits on which vendors differ");
  const auto both = static_cast<unsigned long long>(hi) << 32 | static_cast<unsigned>(lo);
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) result |= (both >> 8 * (s >> 4 * i & 7) & 255) << 8 * i;
  return static_cast<int>(result);
}
template <int N>
void read_words(int (&out)[N], const void* p) {
  static_assert(N == 1 || N == 2 || N == 4);
  weft::emulator::check_alignment(p, sizeof(out));
  __builtin_memcpy(out, p, sizeof(out));
}
template <int N>
void write_words(void* p, const int (&in)[N]) {
  static_assert(N == 1 || N == 2 || N == 4);
  weft::emulator::check_alignment(p, sizeof(in));
  __builtin_memcpy(p, in, sizeof(in));
}
template <int N>
void load_words(int (&out)[N], const void* p) {
  read_words(out, p);
}
inline int atomic_add(int* p, int n) { return __atomic_fetch_add(p, n, __ATOMIC_RELAXED); }
inline void device_fence() {}
inline int float_bits(float x) { return __builtin_bit_cast(int, x); }
inline float bits_float(int x) { return __builtin_bit_cast(float, x); }
inline float round_down(float x) { return __builtin_floorf(x); }
inline float round_even(float x) { return __builtin_rintf(x); }
inline float clamped(float x, float low, float high) { return x > high ? high : x > low ? x : low; }
inline float square_root(float x) { return __builtin_sqrtf(x); }
inline float multiply_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
inline float fast_exp2(float x) { return __builtin_exp2f(x); }
inline float fast_log2(float x) { return __builtin_log2f(x); }

inline unsigned emulated_half(float x) {
  const int size = float_bits(x) & 0x7fffffff;
  const unsigned sign = float_bits(x) >> 16 & 0x8000;
  if (size > 0x7f800000) return sign | 0x7e00;
  if (size >= 0x477ff000) return sign | 0x7c00;
  // The last place of 0.5 is worth one subnormal half, so the sum does the rounding.
  if (size < 0x38800000) return sign | (float_bits(bits_float(size) + 0.5F) - float_bits(0.5F));
  return sign | (size - 0x38000000 + 0xfff + (size >> 13 & 1)) >> 13;
}
inline int pack_halves(float low, float high) {
  return static_cast<int>(emulated_half(low) | emulated_half(high) << 16);
}
inline float low_half(int word) {
  const int size = word & 0x7fff;
  const float value = size >= 0x7c00  ? bits_float(0x7f800000 | size << 13)
                      : size >= 0x400 ? bits_float((size << 13) + 0x38000000)
                                      : static_cast<float>(size) * 0x1p-24F;
  return (word & 0x8000) != 0 ? -value : value;
}
inline float high_half(int word) { return low_half(word >> 16); }

}  // namespace weft_gpu

#endif  // WEFT_EMULATED
