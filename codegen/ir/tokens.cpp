#include "codegen/ir/tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "codegen/ir/module.h"

namespace weft::codegen::ir {
namespace {

size_t symbol_length(std::string_view text) {
  const char first = text[0];
  const char second = text.size() > 1 ? text[1] : '\0';
  const auto among = [&](std::string_view set) { return set.find(first) != std::string_view::npos; };
  if (second == first && among("<>")) return text.substr(2, 1) == "=" ? 3 : 2;
  if ((second == first && among("&|+-")) || (second == '=' && among("<>=!+-*/%&|^"))) return 2;
  return among("<>=!+-*/%&|^~?:;,.(){}[]") ? 1 : 0;
}

Token first_token(std::string_view text) {
  const char first = text[0];
  size_t end = 1;
  if (first == '"') {
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
    return {end < text.size() ? Token::Kind::string : Token::Kind::invalid, text.substr(0, end + 1), {}};
  }
  if (is_digit(first)) {
    const bool decimal = !text.starts_with("0x");
    while (end < text.size() && (is_name_character(text[end]) || text[end] == '.' ||
                                 (decimal && text[end - 1] == 'e' && (text[end] == '-' || text[end] == '+'))))
      ++end;
    return {Token::Kind::number, text.substr(0, end), {}};
  }
  if (is_name_character(first) || first == '$' || first == '#') {
    while (end < text.size() && is_name_character(text[end])) ++end;
    return {first == '#' ? Token::Kind::directive : Token::Kind::name, text.substr(0, end), {}};
  }
  end = symbol_length(text);
  return {end > 0 ? Token::Kind::symbol : Token::Kind::invalid, text.substr(0, std::max<size_t>(end, 1)), {}};
}

}  // namespace

Tokens::Tokens(std::string_view source) {
  int line = 1;
  bool in_directive = false;
  bool line_is_empty = true;
  std::string_view comment;
  for (size_t at = 0; at < source.size();) {
    const char c = source[at];
    if (c == ' ' || c == '\t' || c == '\r') {
      ++at;
    } else if (c == '\n') {
      if (in_directive) tokens_.push_back({Token::Kind::end_of_directive, {}, {}, line});
      if (line_is_empty) comment = {};
      in_directive = false;
      line_is_empty = true;
      ++line;
      ++at;
    } else if (c == '/' && source.substr(at, 2) == "//") {
      const char* start = comment.empty() ? &source[at] : comment.data();
      at = std::min(source.find('\n', at), source.size());
      if (line_is_empty) comment = {start, source.data() + at};
      line_is_empty = false;
    } else {
      Token token = first_token(source.substr(at));
      token.comment = std::exchange(comment, {});
      token.line = line;
      in_directive = in_directive || token.kind == Token::Kind::directive;
      line_is_empty = false;
      if (c == '"') line += static_cast<int>(std::count(token.text.begin(), token.text.end(), '\n'));
      at += token.text.size();
      tokens_.push_back(token);
    }
  }
  if (in_directive) tokens_.push_back({Token::Kind::end_of_directive, {}, {}, line});
  tokens_.push_back({Token::Kind::end, {}, {}, line});
}

const Token& Tokens::peek(size_t ahead) const { return tokens_[std::min(next_ + ahead, tokens_.size() - 1)]; }

const Token& Tokens::take() {
  const Token& token = peek();
  ++next_;
  return token;
}

bool Tokens::accept(std::string_view text) {
  if (!at(text)) return false;
  ++next_;
  return true;
}

void Tokens::expect(std::string_view text) {
  if (!accept(text)) fail_expecting(fmt::format("`{}`", text));
}

const Token& Tokens::expect(Token::Kind kind, std::string_view what) {
  if (peek().kind != kind) fail_expecting(what);
  return take();
}

std::string Tokens::take_string() {
  std::string joined;
  do {
    const std::string_view text = expect(Token::Kind::string, "a string").text;
    for (size_t at = 1; at + 1 < text.size(); ++at) {
      const bool escaped = text[at] == '\\';
      at += escaped ? 1 : 0;
      joined += escaped && text[at] == 'n' ? '\n' : text[at];
    }
  } while (peek().kind == Token::Kind::string);
  return joined;
}

int Tokens::line() const { return tokens_[std::clamp<size_t>(next_, 1, tokens_.size()) - 1].line; }

void Tokens::fail_expecting(std::string_view what) {
  const Token& found = take();
  throw Error(found.text.empty() ? fmt::format("expected {} before the end", what)
                                 : fmt::format("expected {}, not `{}`", what, found.text.substr(0, 40)));
}

}  // namespace weft::codegen::ir
