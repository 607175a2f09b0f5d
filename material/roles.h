// The names that people and reports use for a material's enumerations.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "material/material.h"

namespace weft {

// The enumerator's own name, or "unknown" for a number from a newer file.
[[nodiscard]] std::string_view role_name(Role role);
[[nodiscard]] std::string_view normal_convention_name(NormalConvention convention);
[[nodiscard]] std::string_view wrap_name(Wrap wrap);

// These ignore case, and take common synonyms such as "albedo", "ao" and "dx".
[[nodiscard]] std::optional<Role> parse_role(std::string_view name);
[[nodiscard]] std::optional<NormalConvention> parse_normal_convention(std::string_view name);
[[nodiscard]] std::optional<Wrap> parse_wrap(std::string_view name);

// The role of one letter in a packing such as "ORM". X stands for an unused channel.
[[nodiscard]] std::optional<Role> packed_letter_role(char letter);
[[nodiscard]] char packed_letter(Role role);

// The roles of R, G, B and A in a file that holds one thing.
[[nodiscard]] std::array<Role, 4> whole_image_roles(Role role);

// The positions of the channels that have `role`.
[[nodiscard]] std::vector<int> channels_with(std::span<const Channel> channels, Role role);
[[nodiscard]] bool has_role(std::span<const Channel> channels, Role role);
// Each run of a role once, as in "color+opacity".
[[nodiscard]] std::string describe_roles(std::span<const Channel> channels);

// Changes ASCII letters only, whatever the locale.
[[nodiscard]] std::string lower_case(std::string_view text);

}  // namespace weft
