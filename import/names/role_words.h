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
  bool everyday = false;   // Like "metal", it is as likely to be part of a material's name.
};

// Minecraft's packed maps. The last channel of the second is how much light scatters below the surface.
inline constexpr std::array kMerRoles = {Role::metalness, Role::emissive, Role::roughness, Role::unused};
inline constexpr std::array kMersRoles = {Role::metalness, Role::emissive, Role::roughness,
                                          Role::transmission};

// `word` has no separators. Case matters only to unusual packings, which must be in capitals.
[[nodiscard]] std::optional<RoleWord> find_role_word(std::string_view word);

// Whether a word in lower case is for a kind of map that has no role of its own, such as "thickness".
[[nodiscard]] bool is_data_word(std::string_view word);

}  // namespace weft
