// A wave's rows of a network, kept in registers in the form that its matrix unit multiplies.
//
// Lane l of a wave works on row l. It holds a row's values either whole, or spread: kSharers lanes then pool
// their rows, and of every 16 columns each holds the same few of all those rows. Both forms are arrays of the
// same length, so code that works value by value need not know the card. A product takes spread values and
// gives spread sums, and so one layer feeds the next with no trip through memory.
//
// Grids have a thread for each row, and every lane of a wave must call these together, even past the last
// row.
#ifndef WEFT_GPU_WARP_ROWS_H
#define WEFT_GPU_WARP_ROWS_H

#ifndef WEFT_GPU_WARP_HALF_H
#include "gpu/warp_half.h"
#endif

namespace weft_gpu {

#if WEFT_MATRIX_UNIT == WEFT_UNIT_NONE
constexpr int kSharers = 1, kSharerStep = 1;
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_SM75 || WEFT_MATRIX_UNIT == WEFT_UNIT_SM80
constexpr int kSharers = 4, kSharerStep = 1;
#else
constexpr int kSharers = kWaveSize / 16, kSharerStep = 16;
#endif
constexpr int kShare = 16 / kSharers;

// This lane's place among its sharers.
WEFT_DEVICE int sharer() { return static_cast<unsigned>(thread_index()) / kSharerStep % kSharers; }

// The column of a lane's spread value i. Its row is that of sharer i % 16 / kShare.
WEFT_DEVICE int spread_column(int i) { return i / 16 * 16 + i % kShare + sharer() * kShare; }

WEFT_DEVICE unsigned spread_row(int i) {
  const unsigned own = static_cast<unsigned>(block_index()) * thread_count() + thread_index();
  return own + (i % 16 / kShare - sharer()) * kSharerStep;
}

// Turns whole values into spread ones, or back.
template <int N>
WEFT_DEVICE void exchange_shares(float (&values)[N]) {
  WEFT_UNROLL
  for (int bit = 1; bit < kSharers; bit *= 2) {
    const bool upper = (sharer() & bit) != 0;
    WEFT_UNROLL
    for (int i = 0; i < N; ++i) {
      if ((i & bit * kShare) != 0) continue;
      const float low = values[i], high = values[i + bit * kShare];
      const float taken = shuffle_xor(upper ? low : high, bit * kSharerStep);
      values[i] = upper ? taken : low;
      values[i + bit * kShare] = upper ? high : taken;
    }
  }
}

// `matrix` has `rows` rows of `width` floats, and is aligned to 16 bytes. Sharers touch neighbouring bytes.
template <int N>
WEFT_DEVICE void load_spread(float (&values)[N], const float* matrix, unsigned rows, int width) {
  WEFT_UNROLL
  for (int i = 0; i < N; i += 4) {
    const unsigned long long row = spread_row(i) < rows ? spread_row(i) : rows - 1;
    const float* from = matrix + row * width + spread_column(i);
    const bool inside = i / 16 < width / 16;
    int words[4] = {};
    if (width % 4 == 0) {
      if (inside || spread_column(i) < width) load_words(words, from);
    } else {
      WEFT_UNROLL
      for (int j = 0; j < 4; ++j) {
        if (inside || spread_column(i) + j < width) words[j] = load_word(from + j);
      }
    }
    WEFT_UNROLL
    for (int j = 0; j < 4; ++j) values[i + j] = bits_float(words[j]);
  }
}

template <int N>
WEFT_DEVICE void store_spread(float* matrix, unsigned rows, int width, const float (&values)[N]) {
  WEFT_UNROLL
  for (int i = 0; i < N; i += 4) {
    if (spread_row(i) >= rows) continue;
    float* to = matrix + static_cast<unsigned long long>(spread_row(i)) * width + spread_column(i);
    const bool inside = i / 16 < width / 16;
    if (width % 4 == 0) {
      const int words[4] = {float_bits(values[i]), float_bits(values[i + 1]), float_bits(values[i + 2]),
                            float_bits(values[i + 3])};
      if (inside || spread_column(i) < width) write_words(to, words);
    } else {
      WEFT_UNROLL
      for (int j = 0; j < 4; ++j) {
        if (inside || spread_column(i) + j < width) to[j] = values[i + j];
      }
    }
  }
}

// A tile holds the weights from 16 inputs k to 16 outputs n, as halves in the order [n / 2][k / 4][n % 2][k %
// 4]. Each unit numbers its k and n as it finds them there, so that one order serves them all, and an NVIDIA
// lane's part of a tile is one load.
constexpr int kTileWords = 128;

WEFT_DEVICE const unsigned* tile_quad(const unsigned* tile, int n, int quad) {
  return tile + (n / 2 * 16 + quad * 4 + n % 2 * 2);
}

// 16 columns of the sharers' rows, as halves.
struct SpreadOperand {
  int words[WEFT_MATRIX_UNIT == WEFT_UNIT_GFX11 ? 16 : 8];
};

// Columns from `width` on count as 0, whatever they hold.
WEFT_DEVICE SpreadOperand spread_operand(const float* values, int width) {
  SpreadOperand operand;
  WEFT_UNROLL
  for (int i = 0; i < 16; i += 2) {
    const int word = pack_halves(width >= 16 || spread_column(i) < width ? values[i] : 0.0F,
                                 width >= 16 || spread_column(i + 1) < width ? values[i + 1] : 0.0F);
#if WEFT_MATRIX_UNIT == WEFT_UNIT_GFX11
    // This unit wants every k in both sharers.
    const int other = shuffle_xor(word, kSharerStep);
    operand.words[i / 8 * 8 + i % 8 / 2] = sharer() == 0 ? word : other;
    operand.words[i / 8 * 8 + i % 8 / 2 + 4] = sharer() == 0 ? other : word;
#else
    operand.words[i / 2] = word;
#endif
  }
  return operand;
}

#if WEFT_MATRIX_UNIT == WEFT_UNIT_NONE

WEFT_DEVICE void add_tile_product(float (&sums)[16], const SpreadOperand& operand, const unsigned* tile) {
  WEFT_UNROLL
  for (int n = 0; n < 16; ++n) {
    WEFT_UNROLL
    for (int i = 0; i < 8; ++i) {
      const int weights = load_word(tile_quad(tile, n, i / 2) + i % 2);
      sums[n] = multiply_add(low_half(operand.words[i]), low_half(weights), sums[n]);
      sums[n] = multiply_add(high_half(operand.words[i]), high_half(weights), sums[n]);
    }
  }
}

#elif WEFT_MATRIX_UNIT == WEFT_UNIT_SM75 || WEFT_MATRIX_UNIT == WEFT_UNIT_SM80

// The rows are the left operand, two sharers' at a time. Even outputs are one product, and odd ones another.
WEFT_DEVICE void add_tile_product(float (&sums)[16], const SpreadOperand& operand, const unsigned* tile) {
  int weights[4];
  load_words(weights, tile + 4 * lane());
  WEFT_UNROLL
  for (int product = 0; product < 4; ++product) {
    const int pair = product / 2, odd = product % 2;
    float* own = sums + 8 * pair + odd;
    const int* x = operand.words + 4 * pair;
    float c[4] = {own[0], own[2], own[4], own[6]};
#if WEFT_MATRIX_UNIT == WEFT_UNIT_SM80
    mma_f16(c, {x[0], x[2], x[1], x[3]}, {weights[2 * odd], weights[2 * odd + 1]});
#else
    mma_f16(c, {x[0], x[2]}, {weights[2 * odd]});
    mma_f16(c, {x[1], x[3]}, {weights[2 * odd + 1]});
#endif
    WEFT_UNROLL
    for (int i = 0; i < 4; ++i) own[2 * i] = c[i];
  }
}

#else

// The weights are the left operand, because these units leave a column of sums where they take one in.
WEFT_DEVICE void add_tile_product(float (&sums)[16], const SpreadOperand& operand, const unsigned* tile) {
  constexpr bool kInterleaved = WEFT_MATRIX_UNIT == WEFT_UNIT_GFX11;
  const int line = lane() % 16;
  const int n = kInterleaved ? line % 2 * 8 + line / 2 : line;
  int weights[MmaF16::kA];
  WEFT_UNROLL
  for (int i = 0; i < MmaF16::kA; i += 2) {
    int quad[2];
    load_words(quad, tile_quad(tile, n, (kInterleaved ? 0 : sharer() * kShare / 4) + i / 2));
    weights[i] = quad[0];
    weights[i + 1] = quad[1];
  }
  WEFT_UNROLL
  for (int row = 0; row < kSharers; ++row) {
    int x[MmaF16::kB];
    float c[kShare];
    WEFT_UNROLL
    for (int i = 0; i < MmaF16::kB; ++i) x[i] = operand.words[row * MmaF16::kB + i];
    WEFT_UNROLL
    for (int i = 0; i < kShare; ++i) c[i] = sums[row * kShare + i];
    mma_f16(c, weights, x);
    WEFT_UNROLL
    for (int i = 0; i < kShare; ++i) sums[row * kShare + i] = c[i];
  }
}

#endif

template <int Tiles>
WEFT_DEVICE void add_strip_product(float* sums, const SpreadOperand (&operands)[Tiles],
                                   const unsigned* tiles) {
  float strip[16];
  WEFT_UNROLL
  for (int i = 0; i < 16; ++i) strip[i] = sums[i];
  if constexpr (WEFT_MATRIX_UNIT == WEFT_UNIT_NONE) {
    WEFT_NO_UNROLL
    for (int k = 0; k < Tiles; ++k) add_tile_product(strip, operands[k], tiles + k * kTileWords);
  } else {
    WEFT_UNROLL
    for (int k = 0; k < Tiles; ++k) add_tile_product(strip, operands[k], tiles + k * kTileWords);
  }
#if defined(__HIP_DEVICE_COMPILE__)
  // Clang would otherwise move products down to the guard of a store, which not every lane passes.
  WEFT_UNROLL
  for (int i = 0; i < 16; i += kShare) asm volatile("" : "+v"(strip[i]));
#endif
  WEFT_UNROLL
  for (int i = 0; i < 16; ++i) sums[i] = strip[i];
}

// Adds the product of the first `width` columns of `values`, rounded to halves, and a matrix. Its tiles are
// in the order [n / 16][k / 16], and aligned to 16 bytes.
template <int N, int K>
WEFT_DEVICE void add_spread_product(float (&sums)[N], const float (&values)[K], int width,
                                    const unsigned* tiles) {
  SpreadOperand operands[K / 16];
  WEFT_UNROLL
  for (int k = 0; k < K; k += 16) operands[k / 16] = spread_operand(values + k, width - k);
  // Sums and operands past this many would not fit in registers, however the loop were written.
  if constexpr (N + K / 2 <= 192 && WEFT_MATRIX_UNIT != WEFT_UNIT_NONE) {
    WEFT_UNROLL
    for (int n = 0; n < N; n += 16) add_strip_product(sums + n, operands, tiles + n * K / 2);
  } else {
    WEFT_NO_UNROLL
    for (int n = 0; n < N; n += 16) add_strip_product(sums + n, operands, tiles + n * K / 2);
  }
}

}  // namespace weft_gpu

#endif  // WEFT_GPU_WARP_ROWS_H
