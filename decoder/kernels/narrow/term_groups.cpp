#include "decoder/kernels/narrow/term_groups.h"

#include <bit>

#include "formats/container/model.h"

namespace weft::decoder {
namespace {

constexpr int kTopActivation = 255;
using Terms = container::List<Term, container::kMaxActivations / 2>;

// A pair of byte products saturates beyond 16 bits, so a word that could do so becomes two terms.
Terms row_terms(const int8_t* weights, uint32_t words) {
  Terms terms;
  for (uint32_t word = 0; word < words; ++word, weights += 4) {
    const auto four = container::load<int32_t>(reinterpret_cast<const uint8_t*>(weights));
    HalfSums sums;
    sums.add(weights, kTopActivation);
    const int32_t apart = sums.fit() ? 0 : four & 0x00FF00FF;
    for (const int32_t part : {apart, four ^ apart}) {
      if (part != 0) terms.push({part, word * kWordBytes});
    }
  }
  return terms;
}

}  // namespace

// Each group takes every term that is left and still fits.
int32_t group_terms(const int8_t* weights, int words, Term* terms, TermGroup* groups) {
  int32_t starts = 0;
  for (Terms left = row_terms(weights, words); left.count > 0; ++groups) {
    HalfSums sums;
    int kept = 0;
    for (const Term term : left) {
      HalfSums with = sums;
      with.add(std::bit_cast<std::array<int8_t, 4>>(term.weights).data(), kTopActivation);
      if (with.fit_from_some_start()) {
        sums = with;
        *terms++ = term;
      } else {
        left[kept++] = term;
      }
    }
    const std::array<int16_t, 2> start{static_cast<int16_t>(INT16_MIN - sums.least[0]),
                                       static_cast<int16_t>(INT16_MIN - sums.least[1])};
    starts += start[0] + start[1];
    *groups = {std::bit_cast<int32_t>(start), static_cast<uint32_t>(left.count - kept)};
    left.count = kept;
  }
  *groups = {0, 0};
  return starts;
}

}  // namespace weft::decoder
