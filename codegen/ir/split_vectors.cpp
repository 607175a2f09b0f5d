#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "codegen/ir/parse.h"
#include "codegen/ir/passes.h"
#include "codegen/ir/walk.h"

namespace weft::codegen::ir {
namespace {

bool works_on_vectors(const Node& node) {
  if (node.op == Op::dot) return true;
  if (node.type.kind != Type::Kind::vector) return false;
  if (node.op == Op::construct) return node.operands.size() == 1;
  return node.op == Op::convert || (node.op >= Op::negate && node.op <= Op::as_uint);
}

std::string component_of(const Node& node, char component) {
  std::vector<std::string> parts;
  for (const Expression& operand : node.operands) {
    parts.emplace_back(1, static_cast<char>('a' + parts.size()));
    if (operand->type.kind == Type::Kind::vector) parts.back() += {'.', component};
  }
  if (node.op == Op::construct) return parts[0];
  if (node.op == Op::convert) return fmt::format("{}({})", describe(scalar_type(node.type.scalar)), parts[0]);
  const std::string_view name = operation(node.op == Op::dot ? Op::multiply : node.op).name;
  if (is_intrinsic(node.op) && node.op != Op::dot) return fmt::format("{}({})", name, fmt::join(parts, ", "));
  return fmt::format("{} {} {}", parts.size() > 1 ? parts[0] : "", name, parts.back());
}

// All of a function that does the node's work, but for its result and name.
std::string split_function(const Node& node) {
  std::vector<std::string> parameters;
  parameters.reserve(node.operands.size());
  for (const Expression& operand : node.operands)
    parameters.push_back(
        fmt::format("{} {:c}", describe(operand->type), static_cast<char>('a' + parameters.size())));
  const bool sums = node.op == Op::dot;
  std::vector<std::string> components;
  for (const char component :
       std::string_view("xyzw", sums ? node.operands[0]->type.length : node.type.length))
    components.push_back(component_of(node, component));
  return fmt::format("({}) {{ return {}({}); }}", fmt::join(parameters, ", "), describe(node.type),
                     fmt::join(components, sums ? " + " : ", "));
}

void expand_assignments(std::vector<Statement>& block) {
  for (Statement& statement : block) {
    if (statement.combine && statement.target->type.kind == Type::Kind::vector) {
      statement.value = std::make_shared<Node>(
          Node{*statement.combine, statement.target->type, {statement.target, statement.value}});
      statement.combine.reset();
    }
    for (auto* inner : {&statement.start, &statement.step, &statement.body, &statement.otherwise})
      expand_assignments(*inner);
  }
}

}  // namespace

void split_vectors(Module& module, size_t place) {
  Module helpers;
  std::map<std::string, std::string> names;
  const auto replace = [&](const Expression& node) -> Expression {
    if (!works_on_vectors(*node)) return node;
    const std::string function = split_function(*node);
    const auto [found, added] = names.emplace(function, fmt::format("$op_vector{}", names.size()));
    if (added) parse(helpers, fmt::format("static {} {}{}", describe(node->type), found->second, function));
    return std::make_shared<Node>(Node{Op::call, node->type, node->operands, found->second});
  };
  for (Declaration& declaration : module.declarations) {
    if (auto* function = declaration.as<Function>()) {
      expand_assignments(function->body);
      rewrite(function->body, replace);
    }
  }
  module.declarations.insert(module.declarations.begin() + static_cast<ptrdiff_t>(place),
                             helpers.declarations.begin(), helpers.declarations.end());
}

}  // namespace weft::codegen::ir
