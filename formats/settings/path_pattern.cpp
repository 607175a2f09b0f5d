#include "formats/settings/path_pattern.h"

#include <algorithm>

#include "formats/files.h"
#include "material/roles.h"

namespace weft {
namespace {

std::vector<std::string> names_in_path(std::string_view path) {
  std::vector<std::string> names;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    if (!name.empty() && name != ".") names.push_back(lower_case(name));
    path.remove_prefix(std::min(name.size() + 1, path.size()));
  }
  return names;
}

// Only the latest star ever has to take more, so the time is at most the product of the two lengths.
template <class Sequence, class Star, class Same>
bool matches_with_stars(const Sequence& pattern, const Sequence& text, const Star& star, Same same) {
  size_t at = 0;
  size_t after_star = 0;
  size_t star_end = 0;
  for (size_t i = 0; i < text.size();) {
    if (at < pattern.size() && pattern[at] == star) {
      after_star = ++at;
      star_end = i;
    } else if (at < pattern.size() && same(pattern[at], text[i])) {
      ++at;
      ++i;
    } else if (after_star > 0) {
      at = after_star;
      i = ++star_end;
    } else {
      return false;
    }
  }
  return std::all_of(pattern.begin() + at, pattern.end(), [&](const auto& rest) { return rest == star; });
}

// One number for each character of UTF-8, so that ? takes a whole one.
std::u32string characters_of(std::string_view name) {
  std::u32string characters;
  for (const unsigned char byte : name) {
    if ((byte & 0xC0) != 0x80 || characters.empty()) characters += U'\0';
    characters.back() = characters.back() << 8 | byte;
  }
  return characters;
}

}  // namespace

bool name_matches(std::string_view pattern, std::string_view name) {
  if (pattern.find_first_of("*?") == std::string_view::npos) return pattern == name;
  return matches_with_stars(characters_of(pattern), characters_of(name), U'*',
                            [](char32_t wanted, char32_t got) { return wanted == U'?' || wanted == got; });
}

PathPattern::PathPattern(std::string_view text) {
  const std::string path = with_forward_slashes(text);
  names_ = names_in_path(path);
  if (path.find('/') >= path.size() - 1) names_.insert(names_.begin(), "**");
  names_.emplace_back("**");
}

bool PathPattern::matches(std::string_view path) const {
  return matches_with_stars(names_, names_in_path(path), std::string_view("**"), name_matches);
}

}  // namespace weft
