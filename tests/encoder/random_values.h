#pragma once

#include <vector>

#include "encoder/math/random.h"

namespace weft::encoder {

using Values = std::vector<float>;

inline Values random_values(size_t count, uint32_t seed, float centre = 0, float width = 2) {
  Values values(count);
  for (uint32_t i = 0; i < count; ++i) values[i] = centre + width * centred_random(mix(seed), i);
  return values;
}

}  // namespace weft::encoder
