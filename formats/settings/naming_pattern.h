// A studio's own way to name a map, as docs/naming.md describes it.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "material/material.h"

namespace weft {

inline constexpr std::string_view kMaterialToken = "{material}";

struct NamingPattern {
  // What stands for kMaterialToken in a name that matches, which is empty if the pattern lacks that.
  [[nodiscard]] std::optional<std::string_view> material_in(std::string_view name) const;

  std::string where;  // For messages.
  std::string text;   // With *, ? and kMaterialToken. The case of ASCII letters is ignored.
  std::array<Role, 4> roles{};
  NormalConvention convention = NormalConvention::none;
  std::optional<bool> srgb{};
};

}  // namespace weft
