#include "codegen/ir/walk.h"

namespace weft::codegen::ir {
namespace {

Expression rewritten(const Expression& expression,
                     const std::function<Expression(const Expression&)>& replace) {
  std::shared_ptr<Node> copy;
  for (size_t i = 0; i < expression->operands.size(); ++i) {
    Expression operand = rewritten(expression->operands[i], replace);
    if (operand == expression->operands[i]) continue;
    if (!copy) copy = std::make_shared<Node>(*expression);
    copy->operands[i] = std::move(operand);
  }
  return replace(copy ? copy : expression);
}

}  // namespace

void for_each_statement(const std::vector<Statement>& block,
                        const std::function<void(const Statement&)>& visit) {
  for (const Statement& statement : block) {
    visit(statement);
    for (const auto* inner : {&statement.start, &statement.step, &statement.body, &statement.otherwise})
      for_each_statement(*inner, visit);
  }
}

void for_each_node(const Expression& expression, const std::function<void(const Node&)>& visit) {
  if (!expression) return;
  visit(*expression);
  for (const Expression& operand : expression->operands) for_each_node(operand, visit);
}

void for_each_node(const std::vector<Statement>& block, const std::function<void(const Node&)>& visit) {
  for_each_statement(block, [&](const Statement& statement) {
    for_each_node(statement.target, visit);
    for_each_node(statement.value, visit);
  });
}

void for_each_node(const Module& module, const std::function<void(const Node&)>& visit) {
  for (const Declaration& declaration : module.declarations) {
    if (const auto* function = declaration.as<Function>()) for_each_node(function->body, visit);
  }
}

void rewrite(std::vector<Statement>& block, const std::function<Expression(const Expression&)>& replace) {
  for (Statement& statement : block) {
    if (statement.target) statement.target = rewritten(statement.target, replace);
    if (statement.value) statement.value = rewritten(statement.value, replace);
    for (auto* inner : {&statement.start, &statement.step, &statement.body, &statement.otherwise})
      rewrite(*inner, replace);
  }
}

const Node& root_of(const Node& node) {
  return node.op == Op::field || node.op == Op::index ? root_of(*node.operands[0]) : node;
}

std::set<std::string> names_used_by(const Declaration& declaration) {
  std::set<std::string> names;
  const auto note_lengths = [&](const Type& type) {
    for (const Type* inner = &type; inner->kind == Type::Kind::array; inner = inner->element.get())
      names.insert(inner->name);
  };
  const auto note = [&](const Node& node) {
    if (node.op == Op::variable || node.op == Op::call) names.insert(node.name);
    note_lengths(node.type);
  };
  for_each_node(declaration.condition, note);
  if (const auto* constant = declaration.as<Constant>()) for_each_node(constant->value, note);
  if (const auto* table = declaration.as<Table>()) note_lengths(table->type);
  if (const auto* resource = declaration.as<Resource>()) {
    for_each_node(resource->binding, note);
    note_lengths(resource->type);
  }
  if (const auto* structure = declaration.as<Struct>()) {
    for (const Variable& field : structure->fields) note_lengths(field.type);
  }
  if (const auto* function = declaration.as<Function>()) {
    for (const Variable& parameter : function->parameters) note_lengths(parameter.type);
    for_each_node(function->body, note);
  }
  for (const Spelling& spelling : {declaration.spelling.value_or(Spelling{}), declaration.definition}) {
    for (const Spelling::Piece& piece : spelling.pieces) names.insert(piece.name);
  }
  return names;
}

}  // namespace weft::codegen::ir
