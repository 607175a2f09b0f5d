// Builds indented text in the portable dialect: the C that all five languages share, in which `$`
// stands for the prefix of every name, and a few words in capitals differ by language.
#pragma once

#include <fmt/core.h>

#include <span>
#include <string>

namespace weft::codegen {

class Code {
 public:
  template <class... Values>
  void line(fmt::format_string<Values...> format, Values&&... values) {
    add_line(fmt::format(format, std::forward<Values>(values)...));
  }
  // Ends the line with a brace.
  template <class... Values>
  void open(fmt::format_string<Values...> format, Values&&... values) {
    add_line(fmt::format(format, std::forward<Values>(values)...) + " {");
    ++depth_;
  }
  void close(std::string_view after = "");
  void paste(std::string_view text) { text_ += text; }
  // Defines `name` as an array of words.
  void table(std::string_view name, std::span<const uint8_t> bytes);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void add_line(const std::string& line);

  std::string text_;
  int depth_ = 0;
};

[[nodiscard]] std::string word_literal(uint32_t word);

}  // namespace weft::codegen
