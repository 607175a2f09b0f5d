// The words with which texture libraries and exporters name a map's role.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "material/material.h"

namespace weft {

struct RoleWord {
  std::array<Role, 4> roles{};  // Of R, G, B and A.
  NormalConvention convention = NormalConvention::none;
  bool packed = false;     // It holds roles that also come as maps of their own.
  std::string_view doubt;  // What else the word may mean, if that is likely.
};

// `word` has no separators. Case matters only to unusual packings, which must be in capitals.
[[nodiscard]] std::optional<RoleWord> find_role_word(std::string_view word);

}  // namespace weft
