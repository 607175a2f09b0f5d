// The dialect's source as a list of tokens, and a place in that list.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft::codegen::ir {

[[nodiscard]] inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] inline bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
[[nodiscard]] inline bool is_name_character(char c) { return is_letter(c) || is_digit(c) || c == '_'; }

struct Token {
  enum class Kind { name, number, string, symbol, directive, end_of_directive, invalid, end };

  Kind kind = Kind::end;
  std::string_view text;     // A string's has its quotation marks, so that it is like no other token's.
  std::string_view comment;  // The whole lines of comment just before it.
  int line = 0;
};

// Refers to the source. Whatever fails throws Error.
class Tokens {
 public:
  explicit Tokens(std::string_view source);

  [[nodiscard]] const Token& peek(size_t ahead = 0) const;
  [[nodiscard]] bool at(std::string_view text) const { return peek().text == text; }
  const Token& take();
  // Takes the next token if it is that.
  bool accept(std::string_view text);
  void expect(std::string_view text);
  const Token& expect(Token::Kind kind, std::string_view what);
  // Joins the strings that come next, and undoes \n, \" and \\.
  [[nodiscard]] std::string take_string();
  // Of the last token taken.
  [[nodiscard]] int line() const;
  [[noreturn]] void fail_expecting(std::string_view what);

 private:
  std::vector<Token> tokens_;
  size_t next_ = 0;
};

}  // namespace weft::codegen::ir
