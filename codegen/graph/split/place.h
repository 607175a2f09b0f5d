// Which elements of a tensor a thread holds.
#pragma once

#include <optional>

#include "codegen/graph/split/indices.h"

namespace weft::codegen::split {

inline constexpr IndexId kWhole = -1;

// The thread holds all `size` values of this digit, or only the one that `at` gives.
struct Digit {
  Extent size;
  IndexId at = kWhole;

  [[nodiscard]] bool is_whole() const { return at == kWhole; }
  friend bool operator==(const Digit&, const Digit&) = default;
  friend bool operator<(const Digit& a, const Digit& b) {
    return std::tie(a.size.factor, a.size.power, a.at) < std::tie(b.size.factor, b.size.power, b.at);
  }
};

// An element's row-major number as digits of mixed radix, the most significant first. The digits need not be
// the axes, so a reshape changes no place, even one that folds the batch into another axis. The thread's
// lanes count through the whole digits.
using Place = std::vector<Digit>;

// The places one after another. Neighbours of one kind become one digit, and digits of 1 go.
[[nodiscard]] Place joined(const std::vector<Place>& places, Indices& indices);
// A place along each axis. Nothing, if an axis would end inside a digit that it does not divide.
[[nodiscard]] std::optional<std::vector<Place>> by_axis(Place place, const Shape& shape, Indices& indices);

// The place with the counter's value spread over the digits that are not whole.
[[nodiscard]] Place counted_by(IndexId counter, Place place, Indices& indices);
// The place of the one element that is in the current lane.
[[nodiscard]] Place at_lane(const Place& place, Indices& indices);
// The place without its expressions, as plans know it.
[[nodiscard]] Place pattern_of(Place place);

// The product of the whole digits, and that of the others.
[[nodiscard]] Extent lanes_of(const Place& place);
[[nodiscard]] Extent rows_of(const Place& place);
// The number of a place's one element.
[[nodiscard]] IndexId position_of(const Place& place, Indices& indices);

}  // namespace weft::codegen::split
