#include <fmt/core.h>

#include "codegen/ir/passes.h"
#include "codegen/ir/scope.h"
#include "codegen/ir/walk.h"

namespace weft::codegen::ir {
namespace {

Expression library_call(const Expression& node, const Scope& scope) {
  if (node->op == Op::convert && node->type.is(Scalar::f16) && scope.global("$op_round_to_half") != nullptr)
    return std::make_shared<Node>(Node{Op::call, node->type, {node}, "$op_round_to_half"});
  if (!is_intrinsic(node->op)) return node;
  const std::string_view intrinsic = operation(node->op).name;
  // A language with a function for each type holds a half in a float.
  Type type = node->operands.empty() ? Type{} : node->operands[0]->type;
  if (type.has_floats()) type.scalar = Scalar::f32;
  for (const std::string& name : {fmt::format("$op_{}_{}", intrinsic, describe(type)),
                                  fmt::format("$op_{}", intrinsic), fmt::format("$portable_{}", intrinsic)}) {
    const auto* function = scope.global_as<Function>(name);
    if (function == nullptr) continue;
    Node call{Op::call, node->type, node->operands, name};
    if (is_load(node->op) || is_store(node->op)) {
      const Type& bytes = function->parameters.at(0).type;
      if (bytes.kind == Type::Kind::pointer && *call.operands[0]->type.element != *bytes.element)
        call.operands[0] = std::make_shared<Node>(Node{Op::convert, bytes, {call.operands[0]}});
    }
    return std::make_shared<Node>(std::move(call));
  }
  return node;
}

}  // namespace

void call_library(Module& module) {
  Scope scope(module);
  scope.reveal_all();
  for (Declaration& declaration : module.declarations) {
    if (auto* function = declaration.as<Function>())
      rewrite(function->body, [&](const Expression& node) { return library_call(node, scope); });
  }
}

}  // namespace weft::codegen::ir
