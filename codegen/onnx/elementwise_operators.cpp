// Arithmetic, elementary functions, comparisons and activations.
#include <cfloat>
#include <cmath>
#include <numbers>
#include <utility>

#include "codegen/onnx/call.h"

namespace weft::codegen {
namespace {
// Its short names are kept from the files that are compiled with this one.
namespace elementwise {

using Operand = const TensorOrNumber&;

Tensor abs(Operand x) { return map(MapFunction::abs, {x}); }
Tensor floor(Operand x) { return map(MapFunction::floor, {x}); }
Tensor tanh(Operand x) { return map(MapFunction::tanh, {x}); }
Tensor min(Operand a, Operand b) { return map(MapFunction::min, {a, b}); }
Tensor max(Operand a, Operand b) { return map(MapFunction::max, {a, b}); }
Tensor less(Operand a, Operand b) { return map(MapFunction::less, {a, b}); }
Tensor equal(Operand a, Operand b) { return map(MapFunction::equal, {a, b}); }
Tensor select(Operand test, Operand a, Operand b) { return map(MapFunction::select, {test, a, b}); }

Tensor negate(Tensor x) { return x * -1.0; }
Tensor clamp(Tensor x, Operand low, Operand high) { return min(max(x, low), high); }
Tensor sign(Tensor x) { return less(0.0, x) - less(x, 0.0); }
Tensor truncate(Tensor x) { return sign(x) * floor(abs(x)); }
// The exponent is never positive, so it cannot overflow.
Tensor softplus(Tensor x) {
  return max(x, 0.0) + map(MapFunction::log1p, {map(MapFunction::exp, {negate(abs(x))})});
}
Tensor elu(Tensor x, double alpha, double scale = 1) {
  return max(x, 0.0) + alpha * map(MapFunction::expm1, {scale == 1 ? min(x, 0.0) : min(x, 0.0) / scale});
}

// The rule of an operator that is one of the graph's own functions.
template <MapFunction kFunction>
Tensor just(Call& c) {
  return map(kFunction, {c[0]});
}

Tensor gelu(Call& c) {
  const Tensor x = c[0];
  if (c.choice("approximate", {"none", "tanh"}) == 0)
    return 0.5 * x * (1.0 + map(MapFunction::erf, {x * std::sqrt(0.5)}));
  return 0.5 * x * (1.0 + tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

// A root or a few products are quicker and more exact than the general function.
Tensor power(Tensor x, Tensor y) {
  const double known = y.values() != nullptr && y.values()->size() == 1 ? y.values()->front() : NAN;
  if (known == 0.5) return broadcast(map(MapFunction::sqrt, {x}), y.shape());
  if (known != 0 && std::abs(known) <= 8 && known == std::floor(known)) {
    Tensor product = x;
    for (int i = 1; i < std::abs(known); ++i) product = product * x;
    return broadcast(known < 0 ? 1.0 / product : product, y.shape());
  }
  return map(MapFunction::pow, {x, y});
}

// Before opset 7, `axis` says where the second input's axes start among the first's.
Tensor second(const Call& c) {
  if (c.find("axis") == nullptr) return c[1];
  Shape shape = c[1].shape();
  shape.resize(std::max(c[0].rank() - c.axis(0), c[1].rank()));
  return reshape(c[1], shape);
}

// A card's division need not be exact, so the quotient is nudged past a whole number that it just misses.
Tensor integer_quotient(Tensor a, Tensor b) { return sign(a) * sign(b) * floor((abs(a) + 0.5) / abs(b)); }

Tensor modulo(Call& c) {
  const Tensor left = c[0] - c[1] * (c.number == onnx::Number::floating ? truncate(c[0] / c[1])
                                                                        : integer_quotient(c[0], c[1]));
  return c.flag("fmod") ? left : left + c[1] * less(left * c[1], 0.0);
}

Tensor combine(MapFunction function, const Call& c) {
  const std::vector<Tensor> all = c.inputs();
  Tensor total = all[0];
  for (size_t i = 1; i < all.size(); ++i) total = map(function, {total, all[i]});
  return total;
}

Tensor clip(Call& c) {
  Tensor x = c[0];
  if (c.has(1) || c.find("min") != nullptr) x = max(x, c.has(1) ? c[1] : c.scalar(c.real("min", 0)));
  if (c.has(2) || c.find("max") != nullptr) x = min(x, c.has(2) ? c[2] : c.scalar(c.real("max", 0)));
  return x;
}

// Every number is a float in the end, so a cast only rounds.
Tensor cast(Call& c, onnx::Number to) {
  require(to != onnx::Number::other, "it casts to a type that is not supported");
  const onnx::Number from = std::exchange(c.number, to);
  if (to == onnx::Number::boolean && from != to) return 1.0 - equal(c[0], 0.0);
  return to == onnx::Number::integer && from == onnx::Number::floating ? truncate(c[0]) : c[0];
}

Tensor truth(Call& c, Tensor value) {
  c.number = onnx::Number::boolean;
  return value;
}

Tensor is_infinite(Call& c) {
  const Tensor above = c.flag("detect_positive", true) ? less(double{FLT_MAX}, c[0]) : c.scalar(0);
  const Tensor below = c.flag("detect_negative", true) ? less(c[0], -double{FLT_MAX}) : c.scalar(0);
  return truth(c, broadcast(above + below, c[0].shape()));
}

OperatorTable table() {
  return {
      {"Add", [](Call& c) { return c[0] + second(c); }},
      {"Sub", [](Call& c) { return c[0] - second(c); }},
      {"Mul", [](Call& c) { return c[0] * second(c); }},
      {"Div",
       [](Call& c) {
         return c.number == onnx::Number::floating ? c[0] / second(c) : integer_quotient(c[0], second(c));
       }},
      {"Pow",
       [](Call& c) {
         return c.number == onnx::Number::floating ? power(c[0], second(c))
                                                   : truncate(power(c[0], second(c)) * (1 + 1e-6));
       }},
      {"Mod", modulo},
      {"Neg", [](Call& c) { return negate(c[0]); }},
      {"Reciprocal", [](Call& c) { return 1.0 / c[0]; }},
      {"Sum", [](Call& c) { return combine(MapFunction::add, c); }},
      {"Mean", [](Call& c) { return combine(MapFunction::add, c) / static_cast<double>(c.operands.size()); }},
      {"Min", [](Call& c) { return combine(MapFunction::min, c); }},
      {"Max", [](Call& c) { return combine(MapFunction::max, c); }},
      {"Clip", clip},
      {"Abs", just<MapFunction::abs>},
      {"Sign", [](Call& c) { return sign(c[0]); }},
      {"Floor", just<MapFunction::floor>},
      {"Ceil", [](Call& c) { return negate(floor(negate(c[0]))); }},
      {"Round", just<MapFunction::round>},

      {"Sqrt", just<MapFunction::sqrt>},
      {"Exp", just<MapFunction::exp>},
      {"Log", just<MapFunction::log>},
      {"Erf", just<MapFunction::erf>},
      {"Sin", just<MapFunction::sin>},
      {"Cos", just<MapFunction::cos>},
      {"Tan", just<MapFunction::tan>},
      {"Asin", just<MapFunction::asin>},
      {"Acos", just<MapFunction::acos>},
      {"Atan", just<MapFunction::atan>},
      {"Sinh", just<MapFunction::sinh>},
      {"Cosh", just<MapFunction::cosh>},
      {"Tanh", just<MapFunction::tanh>},
      {"Asinh", just<MapFunction::asinh>},
      {"Acosh", just<MapFunction::acosh>},
      {"Atanh", just<MapFunction::atanh>},

      {"Relu", [](Call& c) { return max(c[0], 0.0); }},
      {"LeakyRelu", [](Call& c) { return select(less(c[0], 0.0), c[0] * c.real("alpha", 0.01), c[0]); }},
      {"PRelu",
       [](Call& c) {
         const Tensor slope = c.opset < 7 && c[0].rank() > 1 ? on_axis(c[1], 1, c[0].rank()) : c[1];
         return select(less(c[0], 0.0), c[0] * slope, c[0]);
       }},
      {"ThresholdedRelu", [](Call& c) { return select(less(c.real("alpha", 1), c[0]), c[0], 0.0); }},
      {"Elu", [](Call& c) { return elu(c[0], c.real("alpha", 1)); }},
      {"Celu", [](Call& c) { return elu(c[0], c.real("alpha", 1), c.real("alpha", 1)); }},
      {"Selu",
       [](Call& c) { return c.real("gamma", 1.0507009874) * elu(c[0], c.real("alpha", 1.6732632424)); }},
      {"Gelu", gelu},
      {"Sigmoid", just<MapFunction::sigmoid>},
      {"HardSigmoid",
       [](Call& c) { return clamp(c[0] * c.real("alpha", 0.2) + c.real("beta", 0.5), 0.0, 1.0); }},
      {"HardSwish", [](Call& c) { return c[0] * clamp(c[0] * (1.0 / 6) + 0.5, 0.0, 1.0); }},
      {"Swish", [](Call& c) { return c[0] * map(MapFunction::sigmoid, {c[0] * c.real("alpha", 1)}); }},
      {"Softplus", [](Call& c) { return softplus(c[0]); }},
      {"Softsign", [](Call& c) { return c[0] / (1.0 + abs(c[0])); }},
      {"Mish", [](Call& c) { return c[0] * tanh(softplus(c[0])); }},
      {"Shrink",
       [](Call& c) {
         return select(less(c.real("lambd", 0.5), abs(c[0])), c[0] - sign(c[0]) * c.real("bias", 0), 0.0);
       }},

      {"Less", [](Call& c) { return truth(c, less(c[0], second(c))); }},
      {"Greater", [](Call& c) { return truth(c, less(second(c), c[0])); }},
      {"Equal", [](Call& c) { return truth(c, equal(c[0], second(c))); }},
      {"LessOrEqual", [](Call& c) { return truth(c, less(c[0], c[1]) + equal(c[0], c[1])); }},
      {"GreaterOrEqual", [](Call& c) { return truth(c, less(c[1], c[0]) + equal(c[0], c[1])); }},
      {"IsNaN", [](Call& c) { return truth(c, just<MapFunction::is_nan>(c)); }},
      {"IsInf", is_infinite},
      {"Not", [](Call& c) { return 1.0 - c[0]; }},
      {"And", [](Call& c) { return min(c[0], second(c)); }},
      {"Or", [](Call& c) { return max(c[0], second(c)); }},
      {"Xor", [](Call& c) { return abs(c[0] - second(c)); }},
      {"Where",
       [](Call& c) {
         c.number = c.number_in(1);
         return select(c[0], c[1], c[2]);
       }},

      {"Identity", [](Call& c) { return c[0]; }},
      {"Dropout",
       [](Call& c) {
         require(!c.has(2) || c.values(2) == std::vector{0.0},
                 "it is in training mode; export the network after eval()");
         return std::vector{c[0], broadcast(c.scalar(1), c[0].shape())};
       }},
      {"Cast", [](Call& c) { return cast(c, onnx::number_of(c.integer("to", 0))); }},
      {"CastLike", [](Call& c) { return cast(c, c.number_in(1)); }},
  };
}

}  // namespace elementwise
}  // namespace

OperatorTable elementwise_operators() { return elementwise::table(); }

}  // namespace weft::codegen
