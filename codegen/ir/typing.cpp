#include "codegen/ir/typing.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "codegen/ir/walk.h"

namespace weft::codegen::ir {
namespace {

using Kind = Type::Kind;

// Passes and printers recurse over an expression.
constexpr int kDeepestExpression = 600;

std::vector<Type> operand_types(const Node& node) {
  std::vector<Type> types;
  types.reserve(node.operands.size());
  for (const Expression& operand : node.operands) types.push_back(operand->type);
  return types;
}

[[noreturn]] void refuse_operands(std::string_view what, const Node& node) {
  std::vector<std::string> names;
  names.reserve(node.operands.size());
  for (const Expression& operand : node.operands) names.push_back(describe(operand->type));
  throw Error(fmt::format("{} cannot take ({})", what, fmt::join(names, ", ")));
}

bool is_address(const Type& type) { return type.kind == Kind::pointer || type.kind == Kind::buffer; }

Type variable_type(const Node& node, const Scope& scope) {
  if (const Scope::Local* local = scope.local(node.name)) return local->type;
  if (const auto* constant = scope.global_as<Constant>(node.name)) return constant->type;
  if (const auto* table = scope.global_as<Table>(node.name)) return table->type;
  if (const auto* resource = scope.global_as<Resource>(node.name)) return resource->type;
  throw Error("there is no variable named " + node.name);
}

Type field_type(const Node& node, const Scope& scope) {
  const Type& whole = node.operands[0]->type;
  if (whole.kind == Kind::vector && node.name.size() == 1 &&
      std::string_view("xyzw", whole.length).find(node.name[0]) != std::string_view::npos)
    return scalar_type(whole.scalar);
  if (const auto* structure = whole.kind == Kind::structure ? scope.global_as<Struct>(whole.name) : nullptr) {
    for (const Variable& field : structure->fields) {
      if (field.name == node.name) return field.type;
    }
  }
  throw Error(fmt::format("{} has no field {}", describe(whole), node.name));
}

Type element_type(const Node& node, const Scope& scope) {
  const Type& whole = node.operands[0]->type;
  const Node& index = *node.operands[1];
  if (!whole.element || index.type.kind != Kind::scalar || !index.type.has_integers())
    refuse_operands("[]", node);
  const std::optional<uint32_t> known = scope.value_of(index);
  if (known && whole.length > 0 && *known >= static_cast<uint32_t>(whole.length))
    throw Error(fmt::format("{} has no element {}", describe(whole), static_cast<int32_t>(*known)));
  return *whole.element;
}

void check_argument(const Node& argument, const Variable& parameter, bool external, const Scope& scope) {
  const Type& given = argument.type;
  const Type& wanted = parameter.type;
  const bool writes = parameter.passing != Passing::in;
  // As in C, where an array parameter is a pointer.
  if (wanted.kind == Kind::array && given.kind == Kind::pointer && *given.element == *wanted.element &&
      (given.writable || !writes))
    return;
  if (writes ? given != wanted : !fits(given, wanted))
    throw Error(fmt::format("{} must be {}, not {}", parameter.name, describe(wanted), describe(given)));
  if (writes && !is_writable(argument, scope))
    throw Error(parameter.name + " must be something that can be written");
  // WGSL and Metal have a kind of reference for each kind of memory, and none for a vector's component.
  const Node& root = root_of(argument);
  const bool component = argument.op == Op::field && argument.operands[0]->type.kind == Kind::vector;
  if ((writes || wanted.kind == Kind::array) && !external &&
      (component || root.op != Op::variable || scope.local(root.name) == nullptr))
    throw Error(parameter.name + " must be a local variable, or an element or field of one");
}

Type call_type(const Node& node, const Scope& scope) {
  const auto* function = scope.global_as<Function>(node.name);
  if (function == nullptr || function->group_width > 0)
    throw Error("there is no function named " + node.name);
  if (function->parameters.size() != node.operands.size()) refuse_operands(node.name, node);
  try {
    for (size_t i = 0; i < node.operands.size(); ++i)
      check_argument(*node.operands[i], function->parameters[i],
                     scope.global(node.name)->spelling.has_value(), scope);
  } catch (const Error& error) {
    throw Error(fmt::format("in a call of {}, {}", node.name, error.what()));
  }
  return function->result;
}

bool can_construct(const Node& node, const Scope& scope) {
  const Type& type = node.type;
  const std::vector<Type> given = operand_types(node);
  const auto all_are = [&](const Type& wanted) {
    return std::all_of(given.begin(), given.end(), [&](const Type& one) { return one == wanted; });
  };
  if (type.kind == Kind::vector)
    return (given.size() == 1 || std::ssize(given) == type.length) && all_are(scalar_type(type.scalar));
  if (type.kind == Kind::array)
    return std::ssize(given) == type.length && type.element->kind != Kind::array && all_are(*type.element);
  const auto* structure = type.kind == Kind::structure ? scope.global_as<Struct>(type.name) : nullptr;
  return structure != nullptr && !given.empty() &&
         std::equal(given.begin(), given.end(), structure->fields.begin(), structure->fields.end(),
                    [](const Type& one, const Variable& field) {
                      return one.kind != Kind::array && fits(one, field.type);
                    });
}

bool can_convert(const Node& from, const Type& to, const Scope& scope) {
  if (to.kind != Kind::pointer) {
    return from.type.kind == Kind::pointer
               ? to.is(Scalar::boolean)
               : to.is_simple() && from.type.is_simple() && from.type.length == to.length;
  }
  if (from.op == Op::literal) return from.type.is(Scalar::i32) && from.bits == 0;
  const bool table = from.op == Op::variable && scope.global_as<Table>(from.name) != nullptr;
  return (table || is_address(from.type)) && (from.type.writable || !to.writable);
}

Type operation_type(const Node& node, const Scope& scope) {
  const Operation& rule = operation(node.op);
  const std::optional<Type> type =
      std::ssize(node.operands) == rule.operands ? rule.result(operand_types(node)) : std::nullopt;
  if (!type) refuse_operands(fmt::format("`{}`", rule.name), node);
  if ((node.op == Op::global_id || node.op == Op::group_id) &&
      (node.operands[0]->op != Op::literal || node.operands[0]->bits > 2))
    throw Error("an axis is 0, 1 or 2");
  if (node.op == Op::keep && !is_writable(*node.operands[0], scope)) throw Error("keep needs a variable");
  return *type;
}

void need_operands(const Node& node, size_t count) {
  if (node.operands.size() != count) throw Error("an expression has the wrong number of operands");
}

}  // namespace

Type result_type(const Node& node, const Scope& scope) {
  switch (node.op) {
    case Op::literal:
      if (node.type.kind != Kind::scalar || node.type.scalar > Scalar::f32)
        throw Error("a literal is a bool, int, uint or float");
      if (node.type.has_floats() && !std::isfinite(std::bit_cast<float>(node.bits)))
        throw Error("a literal must be finite");
      return node.type;
    case Op::variable:
      return variable_type(node, scope);
    case Op::field:
      need_operands(node, 1);
      return field_type(node, scope);
    case Op::index:
      need_operands(node, 2);
      return element_type(node, scope);
    case Op::call:
      return call_type(node, scope);
    case Op::construct:
      if (!can_construct(node, scope)) refuse_operands(describe(node.type), node);
      return node.type;
    case Op::convert:
      need_operands(node, 1);
      if (!can_convert(*node.operands[0], node.type, scope)) refuse_operands(describe(node.type), node);
      return node.type;
    case Op::select: {
      need_operands(node, 3);
      const Type& type = node.operands[1]->type;
      if (!node.operands[0]->type.is(Scalar::boolean) || type != node.operands[2]->type ||
          !(type.is_simple() || type.kind == Kind::pointer))
        refuse_operands("`?:`", node);
      return type;
    }
    case Op::defined:
      return scalar_type(Scalar::boolean);
    default:
      return operation_type(node, scope);
  }
}

Expression typed(Node node, const Scope& scope) {
  node.type = result_type(node, scope);
  for (const Expression& operand : node.operands) node.depth = std::max(node.depth, operand->depth + 1);
  if (node.depth > kDeepestExpression) throw Error("an expression is too deep");
  return std::make_shared<Node>(std::move(node));
}

bool fits(const Type& given, const Type& wanted) {
  if (!is_address(given) || !is_address(wanted)) return given == wanted;
  return (given.kind == wanted.kind || wanted.kind == Kind::pointer) && *given.element == *wanted.element &&
         (given.writable || !wanted.writable);
}

bool is_writable(const Node& node, const Scope& scope) {
  if (node.op == Op::index && is_address(node.operands[0]->type)) return node.operands[0]->type.writable;
  if (node.op == Op::index || node.op == Op::field) return is_writable(*node.operands[0], scope);
  if (node.op != Op::variable) return false;
  if (const Scope::Local* local = scope.local(node.name)) return local->writable;
  const auto* resource = scope.global_as<Resource>(node.name);
  return resource != nullptr && resource->kind == Resource::Kind::shared;
}

}  // namespace weft::codegen::ir
