#include "codegen/ir/parse.h"

#include <embedded/kElementaryText.h>
#include <fmt/core.h>

#include "codegen/ir/statement_parser.h"
#include "codegen/ir/typing.h"

namespace weft::codegen::ir {
namespace {

struct Attributes {
  Expression binding;
  bool overridable = false;
  Function kernel;
};

class DeclarationParser {
 public:
  DeclarationParser(Module& module, Tokens& tokens) : module_(module), tokens_(tokens) {
    scope_.reveal_all();
  }

  void run() {
    while (tokens_.peek().kind != Token::Kind::end) declaration(nullptr);
  }

 private:
  [[nodiscard]] Expression both(const Expression& a, const Expression& b) const {
    return a && b ? expressions_.operate(Op::logical_and, {a, b}) : a ? a : b;
  }

  void declaration(const Expression& condition) {
    if (tokens_.accept("#if")) {
      Expression reached = condition;
      return statements_.conditional([&](const Expression& own) {
        const Expression whole = both(reached, own);
        while (!statements_.at_end_of_arm()) declaration(whole);
        if (own) reached = both(reached, expressions_.operate(Op::logical_not, {own}));
      });
    }
    Declaration made{
        .name = "", .what = Native{}, .condition = condition, .comment = spelling_of(tokens_.peek().comment)};
    const Attributes given = attributes();
    made.internal = tokens_.accept("static");
    if (tokens_.accept("native")) {
      made.definition = spelling_of(tokens_.take_string());
    } else if (tokens_.accept("extern")) {
      external(made);
    } else if (tokens_.accept("using")) {
      made.name = expressions_.declarator({}).name;
      tokens_.expect("=");
      made.what = Alias{expressions_.type()};
    } else if (tokens_.accept("struct")) {
      structure(made);
    } else if (given.binding || tokens_.at("shared")) {
      resource(made, given.binding);
    } else if (tokens_.at("const") && tokens_.peek(2).text != "*") {
      constant(made, given.overridable);
    } else {
      function(made, given.kernel);
    }
    if (made.as<Function>() == nullptr || made.spelling) tokens_.expect(";");
    module_.add(std::move(made));
    scope_.reveal_next();
  }

  Attributes attributes() {
    Attributes given;
    const auto count = [&] {
      const Expression value = expressions_.expression();
      const uint32_t known = expressions_.known(*value);
      if (!value->type.has_integers() || known < 1 || known > 1024)
        throw Error("this count is from 1 to 1024");
      return static_cast<int>(known);
    };
    while (const std::optional<std::string_view> name = statements_.open_attribute()) {
      if (name == "overridable") {
        given.overridable = true;
      } else {
        tokens_.expect("(");
        if (name == "binding") {
          given.binding = expressions_.expression();
        } else if (name == "kernel") {
          given.kernel.group_width = count();
          if (tokens_.accept(",")) given.kernel.group_height = count();
        } else if (name == "resident") {
          given.kernel.resident_groups = count();
        } else {
          throw Error(fmt::format("there is no attribute {}", *name));
        }
        tokens_.expect(")");
      }
      statements_.close_attribute();
    }
    return given;
  }

  void external(Declaration& made) {
    int operands = 0;
    if (tokens_.accept("struct")) {
      made.name = expressions_.declarator({}).name;
      made.what = Struct{};
    } else if (tokens_.at("const") && tokens_.peek(2).text != "*") {
      tokens_.take();
      const Variable variable = expressions_.declarator(expressions_.type());
      made.name = variable.name;
      made.what = Constant{variable.type, nullptr};
    } else {
      made.what = signature(made.name, {});
      operands = static_cast<int>(made.as<Function>()->parameters.size());
    }
    std::string text = made.name;
    if (tokens_.accept("=")) {
      text = tokens_.take_string();
    } else if (made.as<Function>() != nullptr) {
      text += '(';
      for (int i = 0; i < operands; ++i) text += fmt::format("{}{{{}}}", i > 0 ? ", " : "", i);
      text += ')';
    }
    made.spelling = spelling_of(text, operands);
    if (tokens_.accept("native")) made.definition = spelling_of(tokens_.take_string());
  }

  void structure(Declaration& made) {
    made.name = expressions_.declarator({}).name;
    Struct structure;
    tokens_.expect("{");
    while (!tokens_.accept("}")) {
      const Type type = expressions_.type();
      do {
        structure.fields.push_back(expressions_.declarator(type));
      } while (tokens_.accept(","));
      tokens_.expect(";");
    }
    made.what = std::move(structure);
  }

  void resource(Declaration& made, const Expression& binding) {
    const Resource::Kind kind = tokens_.accept("shared")    ? Resource::Kind::shared
                                : tokens_.accept("uniform") ? Resource::Kind::uniform
                                : tokens_.at("texture")     ? Resource::Kind::texture
                                                            : Resource::Kind::buffer;
    const Variable variable = expressions_.declarator(expressions_.type());
    made.name = variable.name;
    made.what = Resource{kind, variable.type, binding};
  }

  void constant(Declaration& made, bool overridable) {
    tokens_.take();
    const Variable variable = expressions_.declarator(expressions_.type());
    made.name = variable.name;
    tokens_.expect("=");
    const Expression value = expressions_.initialiser(variable.type);
    if (variable.type.kind != Type::Kind::array) {
      made.what = Constant{variable.type, value, overridable};
      return;
    }
    const auto words = std::make_shared<std::vector<uint32_t>>();
    for (const Expression& element : value->operands) {
      if (element->op != Op::construct) words->push_back(expressions_.known(*element));
      for (int c = 0; element->op == Op::construct && c < element->type.length; ++c)
        words->push_back(expressions_.known(*element->operands[c % element->operands.size()]));
    }
    made.what = Table{variable.type, words};
  }

  Variable parameter() {
    const bool borrowed = tokens_.peek(2).text == "&" && tokens_.accept("const");
    const Passing passing = borrowed                  ? Passing::in
                            : tokens_.accept("out")   ? Passing::out
                            : tokens_.accept("inout") ? Passing::inout
                                                      : Passing::in;
    const Type type = expressions_.type();
    if (borrowed) tokens_.expect("&");
    Variable made = expressions_.declarator(type);
    made.passing = passing;
    made.borrowed = borrowed;
    return made;
  }

  Function signature(std::string& name, Function function) {
    function.result = expressions_.type();
    name = tokens_.expect(Token::Kind::name, "a name").text;
    tokens_.expect("(");
    while (!tokens_.accept(")")) {
      if (!function.parameters.empty()) tokens_.expect(",");
      function.parameters.push_back(parameter());
    }
    return function;
  }

  void function(Declaration& made, const Function& kernel) {
    Function function = signature(made.name, kernel);
    scope_.open_block();
    scope_.add_parameters(function);
    function.body = statements_.block();
    scope_.close_block();
    made.what = std::move(function);
  }

  Module& module_;
  Tokens& tokens_;
  Scope scope_{module_};
  ExpressionParser expressions_{tokens_, scope_};
  StatementParser statements_{tokens_, scope_, expressions_};
};

std::string_view source_line(std::string_view source, int line) {
  for (; line > 1 && source.find('\n') != std::string_view::npos; --line)
    source.remove_prefix(source.find('\n') + 1);
  return source.substr(0, std::min<size_t>(source.find('\n'), 200));
}

}  // namespace

void parse(Module& module, std::string_view source, std::string_view origin) {
  Tokens tokens(source);
  try {
    DeclarationParser(module, tokens).run();
  } catch (const Error& error) {
    throw Error(fmt::format("{}, line {}: {}\n{}", origin, tokens.line(), error.what(),
                            source_line(source, tokens.line())));
  }
}

void make_conditional(Module& module, std::string_view condition) {
  Declaration last = std::move(module.declarations.back());
  module.declarations.pop_back();
  Tokens tokens(condition);
  Scope scope(module);
  scope.reveal_all();
  last.condition = ExpressionParser(tokens, scope).expression();
  tokens.expect(Token::Kind::end, "the end");
  module.declarations.push_back(std::move(last));
}

void add_elementary_functions(Module& module) { parse(module, embedded::kElementaryText, "elementary.inc"); }

}  // namespace weft::codegen::ir
