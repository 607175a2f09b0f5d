// A hidden layer on byte products and 16-bit sums.
//
// A row's sum needs 18 bits for some inputs, but a chunk's inputs lie close together. So the kernel takes
// each input from its centre in the chunk, and splits a row in two: its even pairs of columns and its odd
// ones. How far the inputs reach then bounds both sums. The row's value at the centres is added late if it
// can be, and otherwise part of it goes into the two sums' starts. Those last additions may saturate, but
// only where the unit's clamp hides it. A row that cannot be proved to fit takes 16-bit products for that
// chunk.
//
// No pair of products saturates, because the weights are the unsigned operand: an input whose weight is
// negative is read from a complemented copy.
#pragma once

#include "formats/container/weights.h"

namespace weft::decoder {

// Longer rows seldom fit.
inline constexpr int kMaxSplitPairs = 16;
// Of a pair of inputs: neither complemented, the first, the second, and both.
inline constexpr int kPairCopies = 4;
inline constexpr int kPairCopyBytes = 128;
inline constexpr int kBlockRows = 16;
// A centre is a multiple of this, so that a row's value there, counted in such steps, has 16 bits.
inline constexpr int kCentreStep = 8;

struct SplitBlock {
  template <class T>
  using Rows = std::array<T, kBlockRows>;

  // For the bounds, a row in each 16-bit lane.
  Rows<int16_t> base_steps;  // The row's value when all centres are at their lowest: whole steps,
  Rows<int16_t> base_rest;   // and what is left.
  Rows<int16_t> most_late;   // How many steps can be added after saturating, and the clamp still hide it.
  std::array<Rows<std::array<int8_t, 2>>, kMaxSplitPairs> weights;
  uint16_t splittable;  // A bit for each row.
};

// A row's words are its multiplier, in 2^-15ths, and two for each pair: the weights' magnitudes, and the byte
// offset of the inputs' copy. The multiplier and the magnitudes fill both halves of their words.
[[nodiscard]] constexpr int split_row_words(int pairs) { return 1 + 2 * pairs; }

// Fills a block for every 16 rows, and split_row_words() for each row.
void split_rows(const container::LayerLayout& layer, const uint8_t* set, int pairs, SplitBlock* blocks,
                uint32_t* rows);

}  // namespace weft::decoder
