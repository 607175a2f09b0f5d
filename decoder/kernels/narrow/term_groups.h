// The output layer on byte products and 16-bit sums, which hold whatever the activations are.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace weft::decoder {

// The least and the greatest that each half of a lane can sum to, when its unsigned inputs reach `top`.
struct HalfSums {
  std::array<int, 2> least{};
  std::array<int, 2> most{};

  void add(const int8_t* weights, int top) {
    for (int i = 0; i < 4; ++i) {
      least[i / 2] += std::min<int>(weights[i], 0) * top;
      most[i / 2] += std::max<int>(weights[i], 0) * top;
    }
  }
  [[nodiscard]] bool fit() const {
    return std::min(least[0], least[1]) >= INT16_MIN && std::max(most[0], most[1]) <= INT16_MAX;
  }
  [[nodiscard]] bool fit_from_some_start() const {
    return std::max(most[0] - least[0], most[1] - least[1]) <= UINT16_MAX;
  }
};

// What a word of activations takes, for all of a chunk.
inline constexpr uint32_t kWordBytes = 256;

// Four weights, and the word of activations that they multiply.
struct Term {
  int32_t weights;
  uint32_t offset;  // In bytes.
};

// Terms whose products can be summed in the two halves of a lane, from `start`, without leaving 16 bits.
struct TermGroup {
  int32_t start;
  uint32_t terms;  // 0 after a row's last group.
};

// The room that a row of so many words needs, for terms and for groups alike.
[[nodiscard]] constexpr int most_terms(int words) { return 2 * words + 1; }

// Gives the sum of the groups' starts, which the row's bias must take back.
[[nodiscard]] int32_t group_terms(const int8_t* weights, int words, Term* terms, TermGroup* groups);

}  // namespace weft::decoder
