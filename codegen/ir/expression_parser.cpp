#include "codegen/ir/expression_parser.h"

#include <fmt/core.h>

#include <bit>
#include <charconv>
#include <map>

#include "codegen/ir/typing.h"

namespace weft::codegen::ir {
namespace {

constexpr int kDeepestNesting = 200;
constexpr uint32_t kLongestArray = 1U << 24;

const std::map<std::string, Type, std::less<>>& built_in_types() {
  static const auto types = [] {
    std::map<std::string, Type, std::less<>> all{{"void", {}}, {"texture", {Type::Kind::texture}}};
    for (int s = 0; s <= static_cast<int>(Scalar::u64); ++s) {
      const auto scalar = static_cast<Scalar>(s);
      const int longest = scalar >= Scalar::i32 && scalar <= Scalar::f16 ? 4 : 1;
      for (int length = 1; length <= longest; ++length)
        all[describe(vector_type(scalar, length))] = vector_type(scalar, length);
    }
    return all;
  }();
  return types;
}

template <class Number, class... Base>
Number read_number(std::string_view text, Base... base) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (error != std::errc() || end != text.data() + text.size())
    throw Error(fmt::format("{} is not a number that 32 bits hold", text.substr(0, 40)));
  return number;
}

}  // namespace

Nesting::Nesting(int& depth) : depth_(depth) {
  if (++depth_ > kDeepestNesting) throw Error("the code is nested too deeply");
}

const Operation* find_operation(std::string_view name, int operands) {
  static const auto by_name = [] {
    std::map<std::pair<int, std::string_view>, const Operation*> all;
    for (const Operation& one : operations()) all[{is_operator(one.op) ? one.operands : 0, one.name}] = &one;
    return all;
  }();
  const auto found = by_name.find({operands, name});
  return found != by_name.end() ? found->second : nullptr;
}

std::optional<Type> ExpressionParser::type_named(std::string_view name) const {
  if (const auto found = built_in_types().find(name); found != built_in_types().end()) return found->second;
  const Declaration* declared = scope_.global(std::string(name));
  if (declared == nullptr) return std::nullopt;
  if (const auto* alias = declared->as<Alias>()) return alias->type;
  if (declared->as<Struct>() != nullptr) return struct_type(declared->name);
  return std::nullopt;
}

bool ExpressionParser::at_type(size_t ahead) const {
  const Token& token = tokens_.peek(ahead);
  return token.kind == Token::Kind::name && (token.text == "const" || type_named(token.text));
}

Type ExpressionParser::type() {
  const bool writable = !tokens_.accept("const");
  const bool buffer = tokens_.accept("buffer");
  const std::optional<Type> named = type_named(tokens_.peek().text);
  if (!named) tokens_.fail_expecting("a type");
  tokens_.take();
  if (buffer) return buffer_type(*named, writable);
  if (tokens_.accept("*")) return pointer_type(*named, writable);
  if (!writable) throw Error("`const` is for pointers, buffers, and what is outside functions");
  return *named;
}

Variable ExpressionParser::declarator(const Type& type) {
  if (at_type()) tokens_.fail_expecting("a name");
  const std::string name(tokens_.expect(Token::Kind::name, "a name").text);
  return {name, with_lengths(type)};
}

Type ExpressionParser::with_lengths(const Type& element) {
  if (!tokens_.accept("[")) return element;
  const Nesting nesting(depth_);
  const Expression length = expression();
  tokens_.expect("]");
  if (!length->type.is(Scalar::i32) && !length->type.is(Scalar::u32)) throw Error("a length is an integer");
  const bool named = length->op == Op::variable && scope_.global_as<Constant>(length->name) != nullptr;
  if (named && !scope_.value_of(*length)) return array_type(with_lengths(element), 0, length->name);
  const uint32_t count = known(*length);
  if (count == 0 || count > kLongestArray)
    throw Error(fmt::format("a length is from 1 to {}", kLongestArray));
  return array_type(with_lengths(element), static_cast<int>(count), named ? length->name : "");
}

uint32_t ExpressionParser::known(const Node& node) const {
  const std::optional<uint32_t> bits = scope_.value_of(node);
  if (!bits) throw Error("this needs a constant whose value is known here");
  return *bits;
}

Expression ExpressionParser::expression() {
  const Nesting nesting(depth_);
  Expression condition = binary(1);
  if (!tokens_.accept("?")) return condition;
  const Expression chosen = expression();
  tokens_.expect(":");
  return typed({Op::select, {}, {condition, chosen, expression()}}, scope_);
}

Expression ExpressionParser::initialiser(const Type& type) {
  if (type.kind != Type::Kind::array) return expression();
  return typed({Op::construct, type, list("{", "}")}, scope_);
}

Expression ExpressionParser::operate(Op op, std::vector<Expression> operands) const {
  int length = 0;
  for (const Expression& operand : operands) {
    if (operand->type.kind == Type::Kind::vector) length = operand->type.length;
  }
  if (length > 0 && op <= Op::fma && (op == Op::remainder || !is_arithmetic(op))) {
    for (Expression& operand : operands) {
      if (operand->type.kind == Type::Kind::scalar)
        operand = typed({Op::construct, vector_type(operand->type.scalar, length), {operand}}, scope_);
    }
  }
  return typed({op, {}, std::move(operands)}, scope_);
}

Expression ExpressionParser::binary(int weakest) {
  Expression left = unary();
  for (;;) {
    const Operation* found = find_operation(tokens_.peek().text, 2);
    if (found == nullptr || found->precedence < weakest) return left;
    tokens_.take();
    left = operate(found->op, {left, binary(found->precedence + 1)});
  }
}

Expression ExpressionParser::unary() {
  const Nesting nesting(depth_);
  if (const Operation* found = find_operation(tokens_.peek().text, 1)) {
    tokens_.take();
    if (found->op == Op::negate && tokens_.peek().kind == Token::Kind::number) return number(true);
    return operate(found->op, {unary()});
  }
  if (tokens_.at("(") && at_type(1) && tokens_.peek(2).text != "(") {
    tokens_.take();
    const Type to = type();
    if (to.kind != Type::Kind::pointer) throw Error("only a pointer is cast; write float(x) and the like");
    tokens_.expect(")");
    return typed({Op::convert, to, {unary()}}, scope_);
  }
  for (Expression value = primary();;) {
    if (tokens_.accept(".")) {
      value = typed({Op::field, {}, {value}, std::string(tokens_.expect(Token::Kind::name, "a field").text)},
                    scope_);
    } else if (tokens_.accept("[")) {
      value = typed({Op::index, {}, {value, expression()}}, scope_);
      tokens_.expect("]");
    } else {
      return value;
    }
  }
}

Expression ExpressionParser::primary() {
  if (tokens_.peek().kind == Token::Kind::number) return number(false);
  if (tokens_.accept("(")) {
    Expression inner = expression();
    tokens_.expect(")");
    return inner;
  }
  const std::string name(tokens_.expect(Token::Kind::name, "a value").text);
  if (name == "true" || name == "false")
    return typed({Op::literal, scalar_type(Scalar::boolean), {}, "", name == "true"}, scope_);
  if (!tokens_.at("(")) return typed({Op::variable, {}, {}, name}, scope_);
  if (name == "defined") {
    tokens_.take();
    const std::string macro(tokens_.expect(Token::Kind::name, "a macro").text);
    tokens_.expect(")");
    return typed({Op::defined, {}, {}, macro}, scope_);
  }
  std::vector<Expression> operands = list("(", ")");
  if (const std::optional<Type> made = type_named(name)) {
    const bool converts = made->is_simple() && operands.size() == 1 &&
                          (made->kind == Type::Kind::scalar || operands[0]->type.kind == Type::Kind::vector);
    if (converts && operands[0]->type == *made) return operands[0];
    return typed({converts ? Op::convert : Op::construct, *made, std::move(operands)}, scope_);
  }
  if (const Operation* found = find_operation(name, 0)) return operate(found->op, std::move(operands));
  return typed({Op::call, {}, std::move(operands), name}, scope_);
}

Expression ExpressionParser::number(bool negative) {
  std::string_view text = tokens_.take().text;
  const bool hexadecimal = text.starts_with("0x");
  if (!hexadecimal && text.find_first_of(".ef") != std::string_view::npos) {
    if (text.ends_with('f')) text.remove_suffix(1);
    // A double, since some libraries refuse to read a subnormal float. Nine digits survive both roundings.
    const auto value = read_number<double>(text);
    if (value >= 0x1.ffffffp127) throw Error("a literal must be finite");
    const auto bits = std::bit_cast<uint32_t>(static_cast<float>(negative ? -value : value));
    return typed({Op::literal, scalar_type(Scalar::f32), {}, "", bits}, scope_);
  }
  const bool is_unsigned = text.ends_with('u');
  if (is_unsigned) text.remove_suffix(1);
  const auto value = read_number<uint32_t>(text.substr(hexadecimal ? 2 : 0), hexadecimal ? 16 : 10);
  if (is_unsigned ? negative : value > uint32_t{INT32_MAX} + (negative ? 1 : 0))
    throw Error(fmt::format("{}{} is out of its type's range", negative ? "-" : "", text));
  return typed({Op::literal,
                scalar_type(is_unsigned ? Scalar::u32 : Scalar::i32),
                {},
                "",
                negative ? 0 - value : value},
               scope_);
}

std::vector<Expression> ExpressionParser::list(std::string_view open, std::string_view close) {
  tokens_.expect(open);
  std::vector<Expression> values;
  while (!tokens_.accept(close)) {
    if (!values.empty()) tokens_.expect(",");
    values.push_back(expression());
  }
  return values;
}

}  // namespace weft::codegen::ir
