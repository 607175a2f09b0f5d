#include "codegen/targets/cpp_family.h"

#include <fmt/core.h>

#include <array>

namespace weft::codegen::ir {

std::string CppFamilyPrinter::vector_templates() {
  return R"(
#ifndef WEFT_VECTORS_H
#define WEFT_VECTORS_H
template <class T> struct WeftVector2 { T x, y; };
template <class T> struct WeftVector3 { T x, y, z; };
template <class T> struct WeftVector4 { T x, y, z, w; };
#endif
)";
}

std::string CppFamilyPrinter::scalar_library() {
  std::string text = R"(
static int $op_abs_int(int a) { return a < 0 ? -a : a; }
static float $op_round_to_half(float a) { return $op_unpack_halves($op_pack_halves(a, 0.0f)).x; }
static float $op_clamp_float(float a, float least, float most) { return min(max(a, least), most); }
)";
  for (const char* type : {"int", "uint"}) {
    text += fmt::format(R"(
static {0} $op_min_{0}({0} a, {0} b) {{ return a < b ? a : b; }}
static {0} $op_max_{0}({0} a, {0} b) {{ return a > b ? a : b; }}
static {0} $op_clamp_{0}({0} a, {0} least, {0} most) {{
  {0} above = a < least ? least : a;
  return above > most ? most : above;
}})",
                        type);
  }
  return text;
}

std::string_view CppFamilyPrinter::reserved_words() const {
  return " alignas alignof and and_eq assert bitand bitor catch compl concept const_cast constant consteval "
         "constexpr "
         "constinit decltype delete device dynamic_cast errno explicit export far fragment friend kernel "
         "linux metal mutable near new noexcept not "
         "not_eq nullptr operator or or_eq private protected public reinterpret_cast requires small "
         "static_assert static_cast "
         "std thread thread_local threadgroup throw try typeid typename typeof unix vertex virtual weft_gpu "
         "xor xor_eq ";
}

std::string CppFamilyPrinter::built_in_type(const Type& type) const {
  constexpr std::array kScalars{"bool",  "int",           "unsigned",       "float",
                                "float", "unsigned char", "unsigned short", "unsigned long long"};
  const char* scalar = kScalars[static_cast<size_t>(type.scalar)];
  if (type.kind == Type::Kind::scalar) return scalar;
  if (type.kind == Type::Kind::vector) return fmt::format("WeftVector{}<{}>", type.length, scalar);
  if (type.kind != Type::Kind::pointer) lacks(describe(type));
  return fmt::format("{}{}*", type.writable ? "" : "const ", type_name(*type.element));
}

std::string CppFamilyPrinter::parameter(const Variable& variable) const {
  const std::string own = name(variable.name);
  if (variable.type.kind == Type::Kind::array)
    return (variable.passing == Passing::in ? "const " : "") + declarator(variable.type, own);
  if (variable.borrowed) return fmt::format("const {}& {}", type_name(variable.type), own);
  return fmt::format("{}{} {}", type_name(variable.type), variable.passing == Passing::in ? "" : "&", own);
}

std::string CppFamilyPrinter::construct(const Type& type, const std::string& operands, size_t) const {
  return fmt::format("{}{{{}}}", type.kind == Type::Kind::array ? "" : type_name(type), operands);
}

std::string CppFamilyPrinter::convert(const Node& node) const {
  const Node& from = *node.operands[0];
  const std::string to = type_name(node.type);
  if (node.type.kind == Type::Kind::pointer) {
    return from.op == Op::literal ? fmt::format("static_cast<{}>(nullptr)", to)
                                  : call_of(fmt::format("reinterpret_cast<{}>", to), node);
  }
  // Only a type of one word can be written as a function.
  return call_of(node.type.scalar > Scalar::f16 ? fmt::format("static_cast<{}>", to) : to, node);
}

}  // namespace weft::codegen::ir
