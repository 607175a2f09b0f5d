// Arithmetic, elementary functions, comparisons and activations.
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
Tensor round(Operand x) { return map(MapFunction::round, {x}); }
Tensor sqrt(Operand x) { return map(MapFunction::sqrt, {x}); }
Tensor exp(Operand x) { return map(MapFunction::exp, {x}); }
Tensor log(Operand x) { return map(MapFunction::log, {x}); }
Tensor sin(Operand x) { return map(MapFunction::sin, {x}); }
Tensor cos(Operand x) { return map(MapFunction::cos, {x}); }
Tensor tanh(Operand x) { return map(MapFunction::tanh, {x}); }
Tensor atan(Operand x) { return map(MapFunction::atan, {x}); }
Tensor min(Operand a, Operand b) { return map(MapFunction::min, {a, b}); }
Tensor max(Operand a, Operand b) { return map(MapFunction::max, {a, b}); }
Tensor less(Operand a, Operand b) { return map(MapFunction::less, {a, b}); }
Tensor equal(Operand a, Operand b) { return map(MapFunction::equal, {a, b}); }
Tensor select(Operand test, Operand a, Operand b) { return map(MapFunction::select, {test, a, b}); }

Tensor negate(Tensor x) { return x * -1.0; }
Tensor clamp(Tensor x, Operand low, Operand high) { return min(max(x, low), high); }
Tensor sign(Tensor x) { return less(0.0, x) - less(x, 0.0); }
Tensor truncate(Tensor x) { return sign(x) * floor(abs(x)); }
Tensor sigmoid(Tensor x) { return 1.0 / (1.0 + exp(negate(x))); }
// The exponent is never positive, so it cannot overflow.
Tensor softplus(Tensor x) { return max(x, 0.0) + log(1.0 + exp(negate(abs(x)))); }
Tensor elu(Tensor x, double alpha, double scale = 1) {
  return max(x, 0.0) + alpha * (exp(scale == 1 ? min(x, 0.0) : min(x, 0.0) / scale) - 1.0);
}
Tensor asin(Tensor x) { return 2.0 * atan(x / (1.0 + sqrt((1.0 - x) * (1.0 + x)))); }

// No shading language has it. The polynomial is a minimax fit, with an error below 6e-8.
Tensor erf(Tensor x) {
  const Tensor near = clamp(x, -4.0, 4.0);
  const Tensor square = near * near;
  Tensor sum = square * 1.58969387e-07;
  for (const double term : {-5.9858416e-06, 8.97134489e-05, -0.000625721685, -0.000184381463, 0.102765481})
    sum = (sum + term) * square;
  return tanh((sum + 1.12837971) * near);
}

Tensor gelu(Call& c) {
  const Tensor x = c[0];
  if (c.choice("approximate", {"none", "tanh"}) == 0) return 0.5 * x * (1.0 + erf(x * std::sqrt(0.5)));
  return 0.5 * x * (1.0 + tanh(std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x)));
}

// A shader's pow is undefined for a negative base, and slow for a small whole exponent.
Tensor power(Tensor x, Tensor y) {
  const double known = y.values() != nullptr && y.values()->size() == 1 ? y.values()->front() : NAN;
  if (known == 0.5) return broadcast(sqrt(x), y.shape());
  if (known != 0 && std::abs(known) <= 8 && known == std::floor(known)) {
    Tensor product = x;
    for (int i = 1; i < std::abs(known); ++i) product = product * x;
    return broadcast(known < 0 ? 1.0 / product : product, y.shape());
  }
  const Tensor size =
      select(equal(x, 0.0), select(less(y, 0.0), HUGE_VAL, equal(y, 0.0)), exp(y * log(abs(x))));
  return select(less(x, 0.0), 1.0 - 2.0 * equal(y - 2.0 * floor(y * 0.5), 1.0), 1.0) * size;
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
      {"Abs", [](Call& c) { return abs(c[0]); }},
      {"Sign", [](Call& c) { return sign(c[0]); }},
      {"Floor", [](Call& c) { return floor(c[0]); }},
      {"Ceil", [](Call& c) { return negate(floor(negate(c[0]))); }},
      {"Round", [](Call& c) { return round(c[0]); }},

      {"Sqrt", [](Call& c) { return sqrt(c[0]); }},
      {"Exp", [](Call& c) { return exp(c[0]); }},
      {"Log", [](Call& c) { return log(c[0]); }},
      {"Erf", [](Call& c) { return erf(c[0]); }},
      {"Sin", [](Call& c) { return sin(c[0]); }},
      {"Cos", [](Call& c) { return cos(c[0]); }},
      {"Tan", [](Call& c) { return sin(c[0]) / cos(c[0]); }},
      {"Asin", [](Call& c) { return asin(c[0]); }},
      {"Acos", [](Call& c) { return std::numbers::pi / 2 - asin(c[0]); }},
      {"Atan", [](Call& c) { return atan(c[0]); }},
      {"Sinh", [](Call& c) { return 0.5 * (exp(c[0]) - exp(negate(c[0]))); }},
      {"Cosh", [](Call& c) { return 0.5 * (exp(c[0]) + exp(negate(c[0]))); }},
      {"Tanh", [](Call& c) { return tanh(c[0]); }},
      {"Asinh", [](Call& c) { return sign(c[0]) * log(abs(c[0]) + sqrt(c[0] * c[0] + 1.0)); }},
      {"Acosh", [](Call& c) { return log(c[0] + sqrt((c[0] - 1.0) * (c[0] + 1.0))); }},
      {"Atanh", [](Call& c) { return 0.5 * log((1.0 + c[0]) / (1.0 - c[0])); }},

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
      {"Sigmoid", [](Call& c) { return sigmoid(c[0]); }},
      {"HardSigmoid",
       [](Call& c) { return clamp(c[0] * c.real("alpha", 0.2) + c.real("beta", 0.5), 0.0, 1.0); }},
      {"HardSwish", [](Call& c) { return c[0] * clamp(c[0] * (1.0 / 6) + 0.5, 0.0, 1.0); }},
      {"Swish", [](Call& c) { return c[0] * sigmoid(c[0] * c.real("alpha", 1)); }},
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
      {"IsNaN", [](Call& c) { return truth(c, 1.0 - equal(c[0], c[0])); }},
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
