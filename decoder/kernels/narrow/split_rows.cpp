#include "decoder/kernels/narrow/split_rows.h"

#include <cstdlib>

namespace weft::decoder {
namespace {

constexpr int kTopCentre = 256 / kCentreStep;

// The rescale as one rounded 16-bit product, or 0 if it is none, or if 16-bit sums do not reach both clamps.
int short_multiplier(container::Rescale rescale) {
  if (rescale.pre_shift != 0 || rescale.post_shift > 15) return 0;
  const int multiplier = rescale.multiplier << (15 - rescale.post_shift);
  return multiplier > 128 && multiplier <= INT16_MAX ? multiplier : 0;
}

void split_row(const int8_t* weights, int32_t bias, int multiplier, int pairs, SplitBlock& block, int lane,
               uint32_t* words) {
  int positive = 0;
  int negative = 0;
  bool has_magnitudes = true;
  *words++ = multiplier * 0x10001U;
  for (int pair = 0; pair < pairs; ++pair, weights += 2) {
    block.weights[pair][lane] = {weights[0], weights[1]};
    *words++ = (std::abs(weights[0]) | std::abs(weights[1]) << 8) * 0x10001U;
    *words++ = kPairCopyBytes * (kPairCopies * pair + (weights[0] < 0 ? 1 : 0) + (weights[1] < 0 ? 2 : 0));
    for (const int8_t weight : {weights[0], weights[1]}) {
      (weight < 0 ? negative : positive) += std::abs(weight);
      has_magnitudes &= weight != INT8_MIN;
    }
  }
  static_assert(kCentreStep == 1 << 3);
  // A complement is one less than a negation.
  const int64_t base = int64_t{bias} - 128 * (positive - negative) + negative;
  const int64_t steps = base >> 3;
  if (multiplier == 0 || !has_magnitudes || steps - kTopCentre * negative <= INT16_MIN ||
      steps + kTopCentre * positive > INT16_MAX)
    return;
  const int clamped_from = ((128 << 15) + multiplier - 1) / multiplier;
  block.base_steps[lane] = static_cast<int16_t>(steps);
  block.base_rest[lane] = static_cast<int16_t>(base - kCentreStep * steps);
  block.most_late[lane] = static_cast<int16_t>(std::max(0, (INT16_MAX - clamped_from) / kCentreStep - 1));
  block.splittable |= 1U << lane;
}

}  // namespace

void split_rows(const container::LayerLayout& layer, const uint8_t* set, int pairs, SplitBlock* blocks,
                uint32_t* rows) {
  for (int row = 0; row < layer.rows; ++row) {
    if (row % kBlockRows == 0) blocks[row / kBlockRows] = {};
    split_row(reinterpret_cast<const int8_t*>(set + layer.row_offset(0, row)),
              container::load<int32_t>(set + layer.bias_offset(0, row)),
              short_multiplier(container::load<container::Rescale>(set + layer.rescale_offset(0, row))),
              pairs, blocks[row / kBlockRows], row % kBlockRows, rows + row * split_row_words(pairs));
  }
}

}  // namespace weft::decoder
