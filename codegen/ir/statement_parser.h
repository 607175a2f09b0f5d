// The part of the front end that reads a function's body, and `#if` wherever it is.
#pragma once

#include <functional>

#include "codegen/ir/expression_parser.h"

namespace weft::codegen::ir {

class StatementParser {
 public:
  StatementParser(Tokens& tokens, Scope& scope, ExpressionParser& expressions)
      : tokens_(tokens), scope_(scope), expressions_(expressions) {}

  // From `{` to `}`.
  [[nodiscard]] std::vector<Statement> block();

  // Reads from just after `#if` to `#endif`. It skips each arm that is known to be false, and has `read_arm`
  // read each other one. That gets the arm's own condition, or null if no later arm can be chosen.
  void conditional(const std::function<void(const Expression& condition)>& read_arm);
  [[nodiscard]] bool at_end_of_arm() const;

  // Takes `[[name`, if that is next.
  [[nodiscard]] std::optional<std::string_view> open_attribute();
  void close_attribute();

 private:
  void statement(std::vector<Statement>& into);
  void chosen_statements(std::vector<Statement>& into);
  void simple_statement(std::vector<Statement>& into);
  void declare(std::vector<Statement>& into);
  [[nodiscard]] Statement assignment_or_call();
  [[nodiscard]] Statement loop();
  [[nodiscard]] std::vector<Statement> body();
  [[nodiscard]] Statement started(Statement::Kind kind) const;
  void skip_arm();

  Tokens& tokens_;
  Scope& scope_;
  ExpressionParser& expressions_;
  int depth_ = 0;
};

}  // namespace weft::codegen::ir
