// Uses every warp operation, for the emulator's tests and the vendors' compilers.
#include "gpu/warp_half.h"

using namespace weft_gpu;

WEFT_CONSTANT int kPrimes[4] = {2, 3, 5, 7};

// Each thread reads four words and writes sixteen.
WEFT_KERNEL(128) operations(const int* in, int* out, int* counter) {
  WEFT_SHARED(mirror, int[128][4]);
  const int thread = block_index() * thread_count() + thread_index();
  int words[4], mirrored[4], pair[2];
  load_words(words, in + 4 * thread);
  load_words(pair, in + 4 * thread + 2);
  write_words(mirror[thread_index()], words);
  block_barrier();
  read_words(mirrored, mirror[thread_count() - 1 - thread_index()]);
  wave_barrier();
  const float x = static_cast<float>(words[0] & 1023) / 8;
  const int halves = pack_halves(x, -x / 3);
  const int results[16] = {block_count(),
                           lane(),
                           mirrored[3],
                           shuffle(words[0], 5),
                           shuffle_xor(words[1], kWaveSize / 2),
                           float_bits(shuffle_xor(x, 1)),
                           dot4(words[0], words[1], 7),
                           permute_bytes(pair[0], pair[1], 0x7250),
                           load_word(kPrimes + thread % 4),
                           float_bits(round_down(x)),
                           float_bits(round_even(x)),
                           float_bits(square_root(multiply_add(x, x, 0))),
                           float_bits(fast_exp2(fast_log2(x + 1))),
                           float_bits(low_half(halves)),
                           float_bits(high_half(halves)),
                           atomic_add(counter, 1)};
  WEFT_UNROLL
  for (int i = 0; i < 16; ++i) out[16 * thread + i] = results[i];
}

#if WEFT_MATRIX_UNIT != WEFT_UNIT_NONE
// a, b and c hold each lane's fragment in turn.
template <class Shape>
WEFT_DEVICE void multiply_fragments(const int* a, const int* b, int* c) {
  int a_words[Shape::kA], b_words[Shape::kB], sums[Shape::kC];
  load_words(a_words, a + Shape::kA * lane());
  load_words(b_words, b + Shape::kB * lane());
  for (int i = 0; i < Shape::kC; ++i) sums[i] = c[Shape::kC * lane() + i];
  mma_i8(sums, a_words, b_words);
  for (int i = 0; i < Shape::kC; ++i) c[Shape::kC * lane() + i] = sums[i];
}

// C += A * B, for row-major matrices of 16 x 16.
WEFT_DEVICE void multiply_matrices(const float* a, const float* b, float* c) {
  const int l = lane();
  for (int n = 0; n < 16; n += MmaF16::kN) {
    float sums[MmaF16::kC];
    for (int i = 0; i < MmaF16::kC; ++i) sums[i] = c[16 * MmaF16::c_row(l, i) + n + MmaF16::c_column(l, i)];
    WEFT_NO_UNROLL
    for (int k = 0; k < 16; k += MmaF16::kK) {
      int a_words[MmaF16::kA], b_words[MmaF16::kB];
      for (int i = 0; i < MmaF16::kA; ++i) {
        const float* first = a + 16 * MmaF16::a_row(l, i) + k + MmaF16::a_k(l, i);
        a_words[i] = pack_halves(first[0], first[1]);
      }
      for (int i = 0; i < MmaF16::kB; ++i) {
        const float* first = b + 16 * (k + MmaF16::b_k(l, i)) + n + MmaF16::b_column(l);
        b_words[i] = pack_halves(first[0], first[16]);
      }
      mma_f16(sums, a_words, b_words);
    }
    for (int i = 0; i < MmaF16::kC; ++i) c[16 * MmaF16::c_row(l, i) + n + MmaF16::c_column(l, i)] = sums[i];
  }
}
#endif

// A kernel must exist in every pass of a compiler, so the conditions go inside.
#define OPERANDS(T) [[maybe_unused]] const T *a, [[maybe_unused]] const T *b, [[maybe_unused]] T *c

WEFT_KERNEL(64) multiply_bytes(OPERANDS(int)) {
#if WEFT_MATRIX_UNIT != WEFT_UNIT_NONE
  multiply_fragments<MmaI8>(a, b, c);
#endif
}

WEFT_KERNEL(32) multiply_bytes_k16(OPERANDS(int)) {
#if WEFT_MATRIX_UNIT == WEFT_UNIT_SM80
  multiply_fragments<MmaI8K16>(a, b, c);
#endif
}

WEFT_KERNEL(64) multiply_halves(OPERANDS(float)) {
#if WEFT_MATRIX_UNIT != WEFT_UNIT_NONE
  multiply_matrices(a, b, c);
#endif
}

// Lane l gives row l, of four words. Each gets its words of the matrices, and then of their transposes.
WEFT_KERNEL(32) load_halves([[maybe_unused]] const int* rows, [[maybe_unused]] int* out) {
#if WEFT_MATRIX_UNIT == WEFT_UNIT_SM75 || WEFT_MATRIX_UNIT == WEFT_UNIT_SM80
  WEFT_SHARED(reversed, int[32][4]);
  int words[4];
  load_words(words, rows + 4 * (31 - lane()));
  write_words(reversed[31 - lane()], words);
  wave_barrier();
  load_matrices<false>(words, reversed[lane()]);
  write_words(out + 8 * lane(), words);
  load_matrices<true>(words, reversed[lane()]);
  write_words(out + 8 * lane() + 4, words);
#endif
}
