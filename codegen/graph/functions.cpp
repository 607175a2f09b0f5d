#include "codegen/graph/functions.h"

#include <array>
#include <cfloat>
#include <cmath>

namespace weft::codegen {
namespace {

struct FunctionRow {
  std::string_view name;
  int arity;
  double (*apply)(double a, double b, double c);
};

// In MapFunction's order.
constexpr std::array<FunctionRow, static_cast<size_t>(MapFunction::select) + 1> kFunctionRows{{
    {"abs", 1, [](double a, double, double) { return std::abs(a); }},
    {"floor", 1, [](double a, double, double) { return std::floor(a); }},
    {"round", 1, [](double a, double, double) { return std::nearbyint(a); }},
    {"sqrt", 1, [](double a, double, double) { return std::sqrt(a); }},
    {"exp", 1, [](double a, double, double) { return std::exp(a); }},
    {"expm1", 1, [](double a, double, double) { return std::expm1(a); }},
    {"log", 1, [](double a, double, double) { return std::log(a); }},
    {"log1p", 1, [](double a, double, double) { return std::log1p(a); }},
    {"sin", 1, [](double a, double, double) { return std::sin(a); }},
    {"cos", 1, [](double a, double, double) { return std::cos(a); }},
    {"tan", 1, [](double a, double, double) { return std::tan(a); }},
    {"asin", 1, [](double a, double, double) { return std::asin(a); }},
    {"acos", 1, [](double a, double, double) { return std::acos(a); }},
    {"atan", 1, [](double a, double, double) { return std::atan(a); }},
    {"sinh", 1, [](double a, double, double) { return std::sinh(a); }},
    {"cosh", 1, [](double a, double, double) { return std::cosh(a); }},
    {"tanh", 1, [](double a, double, double) { return std::tanh(a); }},
    {"asinh", 1, [](double a, double, double) { return std::asinh(a); }},
    {"acosh", 1, [](double a, double, double) { return std::acosh(a); }},
    {"atanh", 1, [](double a, double, double) { return std::atanh(a); }},
    {"erf", 1, [](double a, double, double) { return std::erf(a); }},
    {"sigmoid", 1, [](double a, double, double) { return 1 / (1 + std::exp(-a)); }},
    {"is_nan", 1, [](double a, double, double) { return std::isnan(a) ? 1.0 : 0.0; }},
    {"add", 2, [](double a, double b, double) { return a + b; }},
    {"subtract", 2, [](double a, double b, double) { return a - b; }},
    {"multiply", 2, [](double a, double b, double) { return a * b; }},
    {"divide", 2, [](double a, double b, double) { return a / b; }},
    {"pow", 2, [](double a, double b, double) { return std::pow(a, b); }},
    {"min", 2, [](double a, double b, double) { return std::fmin(a, b); }},
    {"max", 2, [](double a, double b, double) { return std::fmax(a, b); }},
    {"less", 2, [](double a, double b, double) { return a < b ? 1.0 : 0.0; }},
    {"equal", 2, [](double a, double b, double) { return a == b ? 1.0 : 0.0; }},
    {"select", 3, [](double a, double b, double c) { return a != 0 ? b : c; }},
}};

}  // namespace

std::string_view name_of(MapFunction function) { return kFunctionRows[static_cast<int>(function)].name; }

int arity_of(MapFunction function) { return kFunctionRows[static_cast<int>(function)].arity; }

double apply(MapFunction function, double a, double b, double c) {
  return kFunctionRows[static_cast<int>(function)].apply(a, b, c);
}

MapFunction combiner_of(Reduction reduction) {
  static constexpr std::array kCombiners{MapFunction::add, MapFunction::multiply, MapFunction::min,
                                         MapFunction::max};
  return kCombiners[static_cast<int>(reduction)];
}

float identity_of(Reduction reduction) {
  static constexpr std::array kIdentities{0.0F, 1.0F, FLT_MAX, -FLT_MAX};
  return kIdentities[static_cast<int>(reduction)];
}

}  // namespace weft::codegen
