// Products of 16x16 matrices of halves with FP32 sums, by one wave: on the card's matrix unit, or by
// plain multiply-adds if it has none. Nothing else in the kernels knows which lane holds what.
#ifndef WEFT_KERNELS_FRAGMENTS_H
#define WEFT_KERNELS_FRAGMENTS_H

#include "encoder/gpu/kernels/arguments.h"
#include "gpu/warp_half.h"

namespace weft_train {

using namespace weft_gpu;

WEFT_DEVICE int wave() {
#if defined(__HIP__)
  // Tells the compiler that it is the same in every lane. MFMA and WMMA take no notice of masked lanes.
  return __builtin_amdgcn_readfirstlane(thread_index() / kWaveSize);
#else
  return thread_index() / kWaveSize;
#endif
}

WEFT_DEVICE float clamped(float x, float low, float high) { return x < low ? low : x > high ? high : x; }
WEFT_DEVICE Half to_half(float x) { return static_cast<Half>(pack_halves(x, 0)); }
WEFT_DEVICE float to_float(Half x) { return low_half(x); }

// A product sums over k. A `line` is a row of its left operand, or a column of its right one, and
// pair() gives a line's values at k and k + 1.
struct LinesAreRows {
  const Half* first;
  int stride;

  WEFT_DEVICE int pair(int line, int k) const {
    int word[1];
    read_words(word, first + line * stride + k);
    return word[0];
  }
};

struct LinesAreColumns {
  const Half* first;
  int stride;

  WEFT_DEVICE int pair(int line, int k) const {
    return static_cast<int>(first[k * stride + line] | unsigned{first[(k + 1) * stride + line]} << 16);
  }
};

// A right operand in global memory, as pack() left it.
struct Packed {
  const Half* first;
};

#if WEFT_MATRIX_UNIT != WEFT_UNIT_NONE

constexpr int kStrips = kSide / MmaF16::kN;
constexpr int kRuns = kSide / MmaF16::kK;
constexpr int kLaneSums = kStrips * MmaF16::kC;
constexpr int kLaneWords = kStrips * kRuns * MmaF16::kB;
constexpr int kLoadWords = kLaneWords < 4 ? kLaneWords : 4;
// Fewer than a wave's where lanes repeat each other's operands.
constexpr int kPackedLanes = kFragment / 2 / kLaneWords;
// Whether a lane's sums come in pairs of neighbouring columns.
constexpr bool kPairedSums = MmaF16::kN == 8;

WEFT_DEVICE int sum_row(int i) { return MmaF16::c_row(lane(), i % MmaF16::kC); }
WEFT_DEVICE int sum_column(int i) {
  return i / MmaF16::kC * MmaF16::kN + MmaF16::c_column(lane(), i % MmaF16::kC);
}

template <class Lines>
WEFT_DEVICE void load_right(int (&words)[kLaneWords], Lines right) {
  WEFT_UNROLL
  for (int i = 0; i < kLaneWords; ++i) {
    const int strip = i / MmaF16::kB / kRuns;
    const int run = i / MmaF16::kB % kRuns;
    words[i] = right.pair(strip * MmaF16::kN + MmaF16::b_column(lane()),
                          run * MmaF16::kK + MmaF16::b_k(lane(), i % MmaF16::kB));
  }
}

WEFT_DEVICE void load_right(int (&words)[kLaneWords], Packed right) {
  WEFT_UNROLL
  for (int first = 0; first < kLaneWords; first += kLoadWords) {
    int part[kLoadWords];
    load_words(part, right.first + 2 * (lane() % kPackedLanes * kLaneWords + first));
    WEFT_UNROLL
    for (int i = 0; i < kLoadWords; ++i) words[first + i] = part[i];
  }
}

// Each lane's words lie together, so that a wave loads a whole operand from consecutive addresses.
template <class Lines>
WEFT_DEVICE void pack(Lines right, Half* packed) {
  if (lane() >= kPackedLanes) return;
  int words[kLaneWords];
  load_right(words, right);
  WEFT_UNROLL
  for (int i = 0; i < kLaneWords; ++i) write_words(packed + 2 * (lane() * kLaneWords + i), {words[i]});
}

template <class Left, class Right>
WEFT_DEVICE void add_product(float (&sums)[kLaneSums], Left left, Right right) {
  int words[kLaneWords];
  load_right(words, right);
  WEFT_UNROLL
  for (int run = 0; run < kRuns; ++run) {
    int a[MmaF16::kA];
    WEFT_UNROLL
    for (int i = 0; i < MmaF16::kA; ++i)
      a[i] = left.pair(MmaF16::a_row(lane(), i), run * MmaF16::kK + MmaF16::a_k(lane(), i));
    WEFT_UNROLL
    for (int strip = 0; strip < kStrips; ++strip) {
      int b[MmaF16::kB];
      float c[MmaF16::kC];
      WEFT_UNROLL
      for (int i = 0; i < MmaF16::kB; ++i) b[i] = words[(strip * kRuns + run) * MmaF16::kB + i];
      WEFT_UNROLL
      for (int i = 0; i < MmaF16::kC; ++i) c[i] = sums[strip * MmaF16::kC + i];
      mma_f16(c, a, b);
      WEFT_UNROLL
      for (int i = 0; i < MmaF16::kC; ++i) sums[strip * MmaF16::kC + i] = c[i];
    }
  }
}

#else

// A lane has two columns of a few rows, so that each value that it converts is used twice or more.
constexpr int kLaneSums = kFragment / kWaveSize;
constexpr bool kPairedSums = true;

WEFT_DEVICE int sum_row(int i) { return lane() / (kSide / 2) + i / 2 * (2 * kWaveSize / kSide); }
WEFT_DEVICE int sum_column(int i) { return lane() % (kSide / 2) * 2 + i % 2; }

template <class Lines>
WEFT_DEVICE void pack(Lines right, Half* packed) {
  for (int i = 2 * lane(); i < kFragment; i += 2 * kWaveSize)
    write_words(packed + i, {right.pair(i / kSide, i % kSide)});
}

template <class Left, class Right>
WEFT_DEVICE void add_product(float (&sums)[kLaneSums], Left left, Right right) {
  WEFT_NO_UNROLL
  for (int k = 0; k < kSide; k += 2) {
    const int b[2] = {right.pair(sum_column(0), k), right.pair(sum_column(1), k)};
    WEFT_UNROLL
    for (int i = 0; i < kLaneSums; ++i) {
      const int a = left.pair(sum_row(i), k);
      sums[i] += low_half(a) * low_half(b[i % 2]);
      sums[i] += high_half(a) * high_half(b[i % 2]);
    }
  }
}

template <class Left>
WEFT_DEVICE void add_product(float (&sums)[kLaneSums], Left left, Packed right) {
  add_product(sums, left, LinesAreRows{right.first, kSide});
}

#endif

// Writes finish(row, column, sum) as halves, for the first `columns` columns.
template <class Finish>
WEFT_DEVICE void store_halves(const float (&sums)[kLaneSums], Half* first, int stride, int columns,
                              Finish finish) {
  WEFT_UNROLL
  for (int i = 0; i < kLaneSums; i += kPairedSums ? 2 : 1) {
    const int row = sum_row(i);
    const int column = sum_column(i);
    if (column >= columns) continue;
    Half* to = first + row * stride + column;
    const float value = finish(row, column, sums[i]);
    if constexpr (kPairedSums) {
      write_words(to, {pack_halves(value, finish(row, column + 1, sums[i + 1]))});
    } else {
      *to = to_half(value);
    }
  }
}

WEFT_DEVICE void store_floats(const float (&sums)[kLaneSums], float* first, int stride) {
  WEFT_UNROLL
  for (int i = 0; i < kLaneSums; ++i) first[sum_row(i) * stride + sum_column(i)] = sums[i];
}

}  // namespace weft_train

#endif  // WEFT_KERNELS_FRAGMENTS_H
