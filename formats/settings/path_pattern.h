#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft {

// Whether one name matches a pattern with * and ?, in the same letter case.
[[nodiscard]] bool name_matches(std::string_view pattern, std::string_view name);

// As in .gitignore: * and ? stay within a name, ** stands for any number of folders, and a pattern with no
// slash before its end may start at any depth. A pattern that matches a folder matches all that is in it.
// The case of ASCII letters is ignored.
class PathPattern {
 public:
  explicit PathPattern(std::string_view text);

  // `path` is relative, with forward slashes.
  [[nodiscard]] bool matches(std::string_view path) const;

 private:
  std::vector<std::string> names_;
};

}  // namespace weft
