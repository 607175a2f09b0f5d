// The elementwise functions that every target has. Activations and the rest are made of these.
#pragma once

#include <string_view>

namespace weft::codegen {

// Truth is 1 and falsehood 0.
enum class MapFunction {
  abs,
  floor,
  round,  // Halves go to the even neighbour.
  sqrt,
  exp,
  expm1,
  log,
  log1p,
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  asinh,
  acosh,
  atanh,
  erf,
  sigmoid,
  is_nan,
  add,
  subtract,
  multiply,
  divide,
  pow,
  min,
  max,
  less,
  equal,
  select,  // a != 0 ? b : c. The value that is not chosen may be infinite or not a number.
};

enum class Reduction { sum, product, min, max };

[[nodiscard]] std::string_view name_of(MapFunction function);
[[nodiscard]] int arity_of(MapFunction function);
[[nodiscard]] double apply(MapFunction function, double a, double b = 0, double c = 0);

// The function that adds one more value to a reduction.
[[nodiscard]] MapFunction combiner_of(Reduction reduction);
// What a reduction starts from. For min and max it is the largest finite float, or its negative.
[[nodiscard]] float identity_of(Reduction reduction);

}  // namespace weft::codegen
