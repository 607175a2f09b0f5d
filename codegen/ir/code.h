// Builds indented text, such as source for the front end (parse.h).
#pragma once

#include <fmt/core.h>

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

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void add_line(const std::string& line);

  std::string text_;
  int depth_ = 0;
};

}  // namespace weft::codegen
