#include "codegen/graph/split/place.h"

namespace weft::codegen::split {
namespace {

Extent product_of_digits(const Place& place, bool whole) {
  Extent product;
  for (const Digit& digit : place) {
    if (digit.is_whole() == whole) product = product * digit.size;
  }
  return product;
}

Place spread_counter(IndexId counter, Place place, bool over_whole, Indices& indices) {
  Extent left = product_of_digits(place, over_whole);
  for (auto digit = place.rbegin(); digit != place.rend(); ++digit) {
    if (digit->is_whole() != over_whole) continue;
    left = left / digit->size;
    if (left == 1) {
      digit->at = counter;
    } else {
      std::tie(counter, digit->at) = indices.part(counter, digit->size);
    }
  }
  return place;
}

}  // namespace

Place joined(const std::vector<Place>& places, Indices& indices) {
  Place all;
  for (const Place& place : places) {
    for (const Digit& digit : place) {
      if (digit.size == 1) continue;
      if (all.empty() || all.back().is_whole() != digit.is_whole()) {
        all.push_back(digit);
        continue;
      }
      Digit& last = all.back();
      if (!last.is_whole()) last.at = indices.join(last.at, last.size, digit.at, digit.size);
      last.size = last.size * digit.size;
    }
  }
  return all;
}

std::optional<std::vector<Place>> by_axis(Place place, const Shape& shape, Indices& indices) {
  std::vector<Place> axes(shape.size());
  // From the last axis, so that joining the parts again gives back the same expression.
  for (size_t axis = shape.size(); axis-- > 0;) {
    for (Extent left = shape[axis]; left != 1;) {
      Digit& last = place.back();
      Digit taken = last;
      if (divides(last.size, left)) {
        place.pop_back();
      } else if (divides(left, last.size)) {
        taken.size = left;
        last.size = last.size / left;
        if (!last.is_whole()) std::tie(last.at, taken.at) = indices.part(last.at, left);
      } else {
        return std::nullopt;
      }
      left = left / taken.size;
      axes[axis].insert(axes[axis].begin(), taken);
    }
  }
  return axes;
}

Place counted_by(IndexId counter, Place place, Indices& indices) {
  return spread_counter(counter, std::move(place), false, indices);
}

Place at_lane(const Place& place, Indices& indices) {
  const IndexId lane = indices.counter(Index::Kind::lane, lanes_of(place));
  return joined({spread_counter(lane, place, true, indices)}, indices);
}

Place pattern_of(Place place) {
  for (Digit& digit : place) digit.at = digit.is_whole() ? kWhole : 0;
  return place;
}

Extent lanes_of(const Place& place) { return product_of_digits(place, true); }

Extent rows_of(const Place& place) { return product_of_digits(place, false); }

IndexId position_of(const Place& place, Indices& indices) {
  return place.empty() ? indices.number(0) : place[0].at;
}

}  // namespace weft::codegen::split
