#include "codegen/ir/statement_parser.h"

#include "codegen/ir/typing.h"

namespace weft::codegen::ir {

std::vector<Statement> StatementParser::block() {
  tokens_.expect("{");
  scope_.open_block();
  std::vector<Statement> statements;
  while (!tokens_.accept("}")) statement(statements);
  scope_.close_block();
  return statements;
}

std::vector<Statement> StatementParser::body() {
  if (tokens_.at("{")) return block();
  scope_.open_block();
  std::vector<Statement> statements;
  statement(statements);
  scope_.close_block();
  return statements;
}

Statement StatementParser::started(Statement::Kind kind) const {
  return {.kind = kind, .line = tokens_.peek().line};
}

void StatementParser::statement(std::vector<Statement>& into) {
  const Nesting nesting(depth_);
  if (tokens_.accept("#if")) return chosen_statements(into);
  if (tokens_.at("for") || tokens_.at("[")) return into.push_back(loop());
  Statement made = started(Statement::Kind::block);
  if (tokens_.at("{")) {
    made.body = block();
  } else if (tokens_.accept("if")) {
    made.kind = Statement::Kind::branch;
    tokens_.expect("(");
    made.value = expressions_.expression();
    tokens_.expect(")");
    made.body = body();
    if (tokens_.accept("else")) made.otherwise = body();
  } else if (tokens_.accept("return")) {
    made.kind = Statement::Kind::return_value;
    if (!tokens_.at(";")) made.value = expressions_.expression();
    tokens_.expect(";");
  } else if (tokens_.at("break") || tokens_.at("continue")) {
    made.kind = tokens_.take().text == "break" ? Statement::Kind::break_loop : Statement::Kind::continue_loop;
    tokens_.expect(";");
  } else {
    simple_statement(into);
    return tokens_.expect(";");
  }
  into.push_back(std::move(made));
}

void StatementParser::chosen_statements(std::vector<Statement>& into) {
  std::vector<Statement>* rest = &into;
  conditional([&](const Expression& condition) {
    // An arm that the target chooses is a block. One that is chosen here is part of the code around it.
    const bool is_block = condition || rest != &into;
    std::vector<Statement>* arm = rest;
    if (condition) {
      Statement& choice = rest->emplace_back(started(Statement::Kind::choose));
      choice.value = condition;
      arm = &choice.body;
      rest = &choice.otherwise;
    }
    if (is_block) scope_.open_block();
    while (!at_end_of_arm()) statement(*arm);
    if (is_block) scope_.close_block();
  });
}

void StatementParser::simple_statement(std::vector<Statement>& into) {
  if (expressions_.at_type()) return declare(into);
  into.push_back(assignment_or_call());
}

void StatementParser::declare(std::vector<Statement>& into) {
  const Type type = expressions_.type();
  do {
    Statement made = started(Statement::Kind::declare);
    const Variable variable = expressions_.declarator(type);
    if (tokens_.accept("=")) made.value = expressions_.initialiser(variable.type);
    scope_.add_local(variable.name, {variable.type});
    made.target = typed({Op::variable, {}, {}, variable.name}, scope_);
    into.push_back(std::move(made));
  } while (tokens_.accept(","));
}

Statement StatementParser::assignment_or_call() {
  Statement made = started(Statement::Kind::assign);
  const auto at_count = [&] { return tokens_.at("++") || tokens_.at("--"); };
  std::string_view count = at_count() ? tokens_.take().text : "";
  made.target = expressions_.expression();
  if (count.empty() && at_count()) count = tokens_.take().text;
  if (!count.empty()) {
    if (!made.target->type.has_integers()) throw Error("only an integer is counted up or down");
    made.combine = count == "++" ? Op::add : Op::subtract;
    made.value = typed({Op::literal, scalar_type(made.target->type.scalar), {}, "", 1}, scope_);
    return made;
  }
  const std::string_view symbol = tokens_.peek().text;
  if (!symbol.ends_with('=')) {
    made.kind = Statement::Kind::evaluate;
    made.value = std::move(made.target);
    return made;
  }
  tokens_.take();
  made.value = expressions_.expression();
  if (const Operation* found = find_operation(symbol.substr(0, symbol.size() - 1), 2)) {
    made.combine = found->op;
    made.value = expressions_.operate(found->op, {made.target, made.value})->operands[1];
  }
  return made;
}

Statement StatementParser::loop() {
  Statement made = started(Statement::Kind::loop);
  if (const std::optional<std::string_view> attribute = open_attribute()) {
    if (attribute != "unroll" && attribute != "loop") throw Error("a loop's attribute is unroll or loop");
    const bool unrolls =
        attribute == "unroll" && (!tokens_.at("(") || expressions_.known(*expressions_.expression()) != 0);
    made.unrolling = unrolls ? Unrolling::always : Unrolling::never;
    close_attribute();
  }
  tokens_.expect("for");
  tokens_.expect("(");
  scope_.open_block();
  if (!tokens_.at(";")) simple_statement(made.start);
  tokens_.expect(";");
  made.value = expressions_.expression();
  tokens_.expect(";");
  if (!tokens_.at(")")) made.step.push_back(assignment_or_call());
  tokens_.expect(")");
  made.body = body();
  scope_.close_block();
  return made;
}

std::optional<std::string_view> StatementParser::open_attribute() {
  if (!tokens_.accept("[")) return std::nullopt;
  tokens_.expect("[");
  return tokens_.expect(Token::Kind::name, "an attribute").text;
}

void StatementParser::close_attribute() {
  tokens_.expect("]");
  tokens_.expect("]");
}

bool StatementParser::at_end_of_arm() const {
  return tokens_.at("#elif") || tokens_.at("#else") || tokens_.at("#endif") ||
         tokens_.peek().kind == Token::Kind::end;
}

void StatementParser::skip_arm() {
  for (int open = 0; open > 0 ? tokens_.peek().kind != Token::Kind::end : !at_end_of_arm(); tokens_.take())
    open += tokens_.at("#if") ? 1 : tokens_.at("#endif") ? -1 : 0;
}

void StatementParser::conditional(const std::function<void(const Expression&)>& read_arm) {
  const Nesting nesting(depth_);
  const auto end_line = [&] { tokens_.expect(Token::Kind::end_of_directive, "the end of the line"); };
  bool settled = false;
  int arms = 0;
  do {
    if (++arms > 32) throw Error("an #if has too many arms");
    Expression condition = expressions_.expression();
    if (!condition->type.is(Scalar::boolean)) throw Error("the condition of an #if is a bool");
    end_line();
    const std::optional<uint32_t> known = scope_.value_of(*condition);
    if (settled || known == 0U) {
      skip_arm();
    } else {
      settled = known.has_value();
      read_arm(settled ? nullptr : condition);
    }
  } while (tokens_.accept("#elif"));
  if (tokens_.accept("#else")) {
    end_line();
    settled ? skip_arm() : read_arm(nullptr);
  }
  tokens_.expect("#endif");
  end_line();
}

}  // namespace weft::codegen::ir
