// The part of the front end that reads types and expressions.
#pragma once

#include "codegen/ir/scope.h"
#include "codegen/ir/tokens.h"

namespace weft::codegen::ir {

// Counts a level of recursion while it lives, and throws Error before the stack runs out.
class Nesting {
 public:
  explicit Nesting(int& depth);
  ~Nesting() { --depth_; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

 private:
  int& depth_;
};

class ExpressionParser {
 public:
  ExpressionParser(Tokens& tokens, const Scope& scope) : tokens_(tokens), scope_(scope) {}

  [[nodiscard]] bool at_type(size_t ahead = 0) const;
  [[nodiscard]] Type type();
  // A name, and any lengths that make it an array of `type`.
  [[nodiscard]] Variable declarator(const Type& type);

  [[nodiscard]] Expression expression();
  // An expression, or for an array a list in braces.
  [[nodiscard]] Expression initialiser(const Type& type);
  // The bits of a constant expression.
  [[nodiscard]] uint32_t known(const Node& node) const;
  // Where the operation wants vectors, a scalar becomes one.
  [[nodiscard]] Expression operate(Op op, std::vector<Expression> operands) const;

 private:
  [[nodiscard]] std::optional<Type> type_named(std::string_view name) const;
  [[nodiscard]] Type with_lengths(const Type& element);
  [[nodiscard]] Expression binary(int weakest);
  [[nodiscard]] Expression unary();
  [[nodiscard]] Expression primary();
  [[nodiscard]] Expression number(bool negative);
  [[nodiscard]] std::vector<Expression> list(std::string_view open, std::string_view close);

  Tokens& tokens_;
  const Scope& scope_;
  int depth_ = 0;
};

// The operator or intrinsic, or null. `operands` tells the two minuses apart, and 0 takes any intrinsic.
[[nodiscard]] const Operation* find_operation(std::string_view name, int operands);

}  // namespace weft::codegen::ir
