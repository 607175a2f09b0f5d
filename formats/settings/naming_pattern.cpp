#include "formats/settings/naming_pattern.h"

#include "formats/settings/path_pattern.h"
#include "material/roles.h"

namespace weft {

std::optional<std::string_view> NamingPattern::material_in(std::string_view name) const {
  const std::string lower_name = lower_case(name);
  const std::string lower_text = lower_case(text);
  const std::string_view subject = lower_name;
  const std::string_view pattern = lower_text;
  const size_t token = pattern.find(kMaterialToken);
  if (token == std::string_view::npos)
    return name_matches(pattern, subject) ? std::optional(std::string_view()) : std::nullopt;
  // The material takes as much as it can.
  size_t begin = 0;
  while (begin < name.size() && !name_matches(pattern.substr(0, token), subject.substr(0, begin))) ++begin;
  for (size_t end = name.size(); end > begin; --end) {
    if (name_matches(pattern.substr(token + kMaterialToken.size()), subject.substr(end)))
      return name.substr(begin, end - begin);
  }
  return std::nullopt;
}

}  // namespace weft
