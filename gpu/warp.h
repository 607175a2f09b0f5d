// Warp operations for CUDA and HIP device code. C++17; needs no other header.
// A "wave" is a warp: 32 lanes, or 64 on AMD's gfx9. Grids and blocks have one dimension.
// Every lane of a wave must reach a shuffle, a wave barrier or a matrix product together.
#ifndef WEFT_GPU_WARP_H
#define WEFT_GPU_WARP_H

// The values of WEFT_MATRIX_UNIT. It and kWaveSize describe the card only in a compiler's device pass.
#define WEFT_UNIT_NONE 0
#define WEFT_UNIT_SM75 1
#define WEFT_UNIT_SM80 2  // And every later NVIDIA card.
#define WEFT_UNIT_GFX90A 3
#define WEFT_UNIT_GFX942 4
#define WEFT_UNIT_GFX11 5
#define WEFT_UNIT_GFX12 6

// WEFT_DEVICE int twice(int x) {...}          An inlined device function.
// WEFT_KERNEL(256) name(int* out) {...}       An extern "C" kernel for blocks of at most 256 threads.
// WEFT_SHARED(tile, float[16][17]);           In a function: shared memory, aligned to 16 bytes.
// WEFT_CONSTANT int table[] = {...};          At namespace scope: device data, aligned to 16 bytes.
// WEFT_UNROLL or WEFT_NO_UNROLL for (...)
#if defined(WEFT_EMULATED)
// The host emulator has defined these, and the operations that differ between vendors.
#elif defined(__HIP__)
#define WEFT_DEVICE __attribute__((device, always_inline)) inline
#define WEFT_KERNEL(threads) extern "C" __attribute__((global, amdgpu_flat_work_group_size(1, threads))) void
#define WEFT_SHARED(name, ...) __attribute__((shared, aligned(16))) ::weft_gpu::Same<__VA_ARGS__> name
#define WEFT_CONSTANT __attribute__((device, aligned(16), unused)) static const
#if defined(__gfx90a__)
#define WEFT_MATRIX_UNIT WEFT_UNIT_GFX90A
#elif defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
#define WEFT_MATRIX_UNIT WEFT_UNIT_GFX942
#elif defined(__GFX11__)
#define WEFT_MATRIX_UNIT WEFT_UNIT_GFX11
#elif defined(__gfx1200__) || defined(__gfx1201__)
#define WEFT_MATRIX_UNIT WEFT_UNIT_GFX12
#endif
#if defined(__GFX8__) || defined(__GFX9__) || defined(__gfx906__) || defined(__gfx908__) || \
    defined(__gfx90a__)
#define WEFT_WAVE_SIZE 64
#endif
#elif defined(__CUDACC__)
#define WEFT_DEVICE __device__ __forceinline__
#define WEFT_KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads)
#define WEFT_SHARED(name, ...) __shared__ __align__(16)::weft_gpu::Same<__VA_ARGS__> name
#define WEFT_CONSTANT [[maybe_unused]] __device__ __align__(16) static const
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define WEFT_MATRIX_UNIT WEFT_UNIT_SM80
#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 750
#define WEFT_MATRIX_UNIT WEFT_UNIT_SM75
#endif
#else
#error "This is device code: compile it as CUDA or HIP."
#endif

#ifndef WEFT_MATRIX_UNIT
#define WEFT_MATRIX_UNIT WEFT_UNIT_NONE
#endif
#ifndef WEFT_WAVE_SIZE
#define WEFT_WAVE_SIZE 32
#endif
#ifndef WEFT_UNROLL
#define WEFT_UNROLL _Pragma("unroll")
#define WEFT_NO_UNROLL _Pragma("unroll 1")
#endif

namespace weft_gpu {

template <class T>
using Same = T;

constexpr int kWaveSize = WEFT_WAVE_SIZE;

// dot4(a, b, sum)            sum plus the products of four pairs of signed bytes.
// permute_bytes(lo, hi, s)   Byte i of the result is byte (s >> 4 * i) & 7 of hi:lo. Keep s's other bits 0.
// load_words(out, p)         1, 2 or 4 words of global memory that no running kernel writes.
// read_words, write_words    The same for any memory. For all three, p is aligned to the whole size.
// atomic_add(p, n)           Returns the value before.
// device_fence()             Orders this thread's memory accesses, as every block sees them.
// clamped(x, low, high)      NaN gives low.
// fast_exp2, fast_log2       The hardware's approximations, whose last bits differ between vendors.
#if defined(WEFT_EMULATED)
#elif defined(__HIP__)

template <class T, int N>
using Vector = T __attribute__((ext_vector_type(N)));

template <class To, class From>
WEFT_DEVICE To bits_as(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "the sizes differ");
  To to;
  __builtin_memcpy(&to, &from, sizeof(To));
  return to;
}

WEFT_DEVICE int thread_index() { return __builtin_amdgcn_workitem_id_x(); }
WEFT_DEVICE int thread_count() { return __builtin_amdgcn_workgroup_size_x(); }
WEFT_DEVICE int block_index() { return __builtin_amdgcn_workgroup_id_x(); }
WEFT_DEVICE int block_count() { return __builtin_amdgcn_grid_size_x() / __builtin_amdgcn_workgroup_size_x(); }
WEFT_DEVICE void block_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
WEFT_DEVICE void wave_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
WEFT_DEVICE int shuffle(int value, int from) { return __builtin_amdgcn_ds_bpermute(from * 4, value); }
WEFT_DEVICE int shuffle_xor(int value, int mask) {
  return shuffle(value, (thread_index() & (kWaveSize - 1)) ^ mask);
}
WEFT_DEVICE int dot4(int a, int b, int sum) {
#if defined(__GFX11__) || defined(__GFX12__)
  return __builtin_amdgcn_sudot4(true, a, true, b, sum, false);
#elif defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_sdot4)
  return __builtin_amdgcn_sdot4(a, b, sum, false);
#else
  for (int i = 0; i < 32; i += 8) sum += static_cast<signed char>(a >> i) * static_cast<signed char>(b >> i);
  return sum;
#endif
}
WEFT_DEVICE int permute_bytes(int lo, int hi, int s) {
  return __builtin_amdgcn_perm(hi, lo, (s & 7) | (s & 0x70) << 4 | (s & 0x700) << 8 | (s & 0x7000) << 12);
}
template <int N>
WEFT_DEVICE void read_words(int (&out)[N], const void* p) {
  __builtin_memcpy(out, __builtin_assume_aligned(p, 4 * N), 4 * N);
}
template <int N>
WEFT_DEVICE void write_words(void* p, const int (&in)[N]) {
  __builtin_memcpy(__builtin_assume_aligned(p, 4 * N), in, 4 * N);
}
template <int N>
WEFT_DEVICE void load_words(int (&out)[N], const void* p) {
  read_words(out, p);
}
WEFT_DEVICE int atomic_add(int* p, int n) { return __atomic_fetch_add(p, n, __ATOMIC_RELAXED); }
WEFT_DEVICE void device_fence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
WEFT_DEVICE int float_bits(float x) { return bits_as<int>(x); }
WEFT_DEVICE float bits_float(int x) { return bits_as<float>(x); }
WEFT_DEVICE float round_down(float x) { return __builtin_floorf(x); }
WEFT_DEVICE float round_even(float x) { return __builtin_rintf(x); }
WEFT_DEVICE float clamped(float x, float low, float high) {
  return __builtin_fminf(__builtin_fmaxf(x, low), high);
}
WEFT_DEVICE float square_root(float x) { return __builtin_sqrtf(x); }
WEFT_DEVICE float multiply_add(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
WEFT_DEVICE float fast_exp2(float x) { return __builtin_exp2f(x); }
WEFT_DEVICE float fast_log2(float x) { return __builtin_log2f(x); }

#else

WEFT_DEVICE int thread_index() { return threadIdx.x; }
WEFT_DEVICE int thread_count() { return blockDim.x; }
WEFT_DEVICE int block_index() { return blockIdx.x; }
WEFT_DEVICE int block_count() { return gridDim.x; }
WEFT_DEVICE void block_barrier() { __syncthreads(); }
WEFT_DEVICE void wave_barrier() { __syncwarp(); }
WEFT_DEVICE int shuffle(int value, int from) { return __shfl_sync(~0u, value, from); }
WEFT_DEVICE int shuffle_xor(int value, int mask) { return __shfl_xor_sync(~0u, value, mask); }
WEFT_DEVICE int dot4(int a, int b, int sum) { return __dp4a(a, b, sum); }
WEFT_DEVICE int permute_bytes(int lo, int hi, int s) { return __byte_perm(lo, hi, s); }
WEFT_DEVICE void split(int (&out)[1], int v) { out[0] = v; }
WEFT_DEVICE void split(int (&out)[2], int2 v) { out[0] = v.x, out[1] = v.y; }
WEFT_DEVICE void split(int (&out)[4], int4 v) { out[0] = v.x, out[1] = v.y, out[2] = v.z, out[3] = v.w; }
WEFT_DEVICE int join(const int (&in)[1]) { return in[0]; }
WEFT_DEVICE int2 join(const int (&in)[2]) { return make_int2(in[0], in[1]); }
WEFT_DEVICE int4 join(const int (&in)[4]) { return make_int4(in[0], in[1], in[2], in[3]); }
template <int N>
WEFT_DEVICE void read_words(int (&out)[N], const void* p) {
  split(out, *static_cast<const decltype(join(out))*>(p));
}
template <int N>
WEFT_DEVICE void write_words(void* p, const int (&in)[N]) {
  *static_cast<decltype(join(in))*>(p) = join(in);
}
template <int N>
WEFT_DEVICE void load_words(int (&out)[N], const void* p) {
  split(out, __ldg(static_cast<const decltype(join(out))*>(p)));
}
WEFT_DEVICE int atomic_add(int* p, int n) { return atomicAdd(p, n); }
WEFT_DEVICE void device_fence() { __threadfence(); }
WEFT_DEVICE int float_bits(float x) { return __float_as_int(x); }
WEFT_DEVICE float bits_float(int x) { return __int_as_float(x); }
WEFT_DEVICE float round_down(float x) { return floorf(x); }
WEFT_DEVICE float round_even(float x) { return rintf(x); }
WEFT_DEVICE float clamped(float x, float low, float high) { return fminf(fmaxf(x, low), high); }
WEFT_DEVICE float square_root(float x) { return sqrtf(x); }
WEFT_DEVICE float multiply_add(float a, float b, float c) { return fmaf(a, b, c); }
WEFT_DEVICE float fast_exp2(float x) { return exp2f(x); }
WEFT_DEVICE float fast_log2(float x) { return __log2f(x); }

#endif

WEFT_DEVICE int lane() { return thread_index() & (kWaveSize - 1); }
WEFT_DEVICE float shuffle(float value, int from) { return bits_float(shuffle(float_bits(value), from)); }
WEFT_DEVICE float shuffle_xor(float value, int mask) {
  return bits_float(shuffle_xor(float_bits(value), mask));
}
WEFT_DEVICE int load_word(const void* p) {
  int word[1];
  load_words(word, p);
  return word[0];
}

// mma_i8(c, a, b) is one instruction: C (M x N, int32) += A (M x K) * B (K x N), on signed bytes.
// A word holds four consecutive k, lowest byte first; the table gives the first. For lane l,
// g = l / 4, t = l % 4, r = l % 16 and h = l / 16.
//
//   Unit    M x N x K   a[i]: row, k                    b[i]: k, column   c[i]: row, column
//   sm75    8x8x16      g, 4t                           4t, g             g, 2t + i
//   sm80    16x8x32     g + 8(i % 2), 4t + 16(i / 2)    4t + 16i, g       g + 8(i / 2), 2t + i % 2
//   sm80    16x8x16     g + 8i, 4t                      4t, g             the same
//   gfx90a  16x16x16    r, 4h                           4h, r             4h + i, r
//   gfx942  16x16x32    r, 8h + 4i                      8h + 4i, r        4h + i, r
//   gfx11   16x16x16    r, 4i                           4i, r             2i + h, r
//   gfx12   16x16x16    r, 8h + 4i                      8h + 4i, r        8h + i, r
//
// On gfx11, lanes l and l + 16 must hold the same a and b.
template <int M, int N, int K, int A, int B, int C>
struct MmaShape {
  static constexpr int kM = M, kN = N, kK = K;
  static constexpr int kA = A, kB = B, kC = C;  // The lengths of the arrays.
};

#if WEFT_MATRIX_UNIT == WEFT_UNIT_SM75
using MmaI8 = MmaShape<8, 8, 16, 1, 1, 2>;
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_SM80
using MmaI8 = MmaShape<16, 8, 32, 4, 2, 4>;
using MmaI8K16 = MmaShape<16, 8, 16, 2, 1, 4>;
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_GFX90A
using MmaI8 = MmaShape<16, 16, 16, 1, 1, 4>;
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_GFX942
using MmaI8 = MmaShape<16, 16, 32, 2, 2, 4>;
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_GFX11
using MmaI8 = MmaShape<16, 16, 16, 4, 4, 8>;
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_GFX12
using MmaI8 = MmaShape<16, 16, 16, 2, 2, 8>;
#endif

#if WEFT_MATRIX_UNIT != WEFT_UNIT_NONE
WEFT_DEVICE void mma_i8(int (&c)[MmaI8::kC], const int (&a)[MmaI8::kA], const int (&b)[MmaI8::kB]) {
#if defined(WEFT_EMULATED)
  emulated_mma(c, a, b);
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_SM75
  asm volatile("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"
               : "+r"(c[0]), "+r"(c[1])
               : "r"(a[0]), "r"(b[0]));
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_SM80
  asm volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
#else
  auto sums = bits_as<Vector<int, MmaI8::kC> >(c);
#if WEFT_MATRIX_UNIT == WEFT_UNIT_GFX90A
  sums = __builtin_amdgcn_mfma_i32_16x16x16i8(a[0], b[0], sums, 0, 0, 0);
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_GFX942
  sums = __builtin_amdgcn_mfma_i32_16x16x32_i8(bits_as<long long>(a), bits_as<long long>(b), sums, 0, 0, 0);
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_GFX11
  sums = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, bits_as<Vector<int, 4> >(a), true,
                                                    bits_as<Vector<int, 4> >(b), sums, false);
#else
  sums = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32_gfx12(true, bits_as<Vector<int, 2> >(a), true,
                                                          bits_as<Vector<int, 2> >(b), sums, false);
#endif
  __builtin_memcpy(c, &sums, sizeof(sums));
#endif
}
#endif

#if WEFT_MATRIX_UNIT == WEFT_UNIT_SM80
WEFT_DEVICE void mma_i8(int (&c)[4], const int (&a)[2], const int (&b)[1]) {
#if defined(WEFT_EMULATED)
  emulated_mma(c, a, b);
#else
  asm volatile("mma.sync.aligned.m16n8k16.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
               : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
               : "r"(a[0]), "r"(a[1]), "r"(b[0]));
#endif
}
#endif

}  // namespace weft_gpu

#endif  // WEFT_GPU_WARP_H
