// Brings a material from any source to the one convention that an engine wants.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "material/material.h"

namespace weft {

inline constexpr std::string_view kSeparateMaps = "separate";

// Each part that is not set stays as the source has it.
struct Conventions {
  NormalConvention normals = NormalConvention::none;
  std::optional<Role> microsurface;  // Role::roughness or Role::gloss.
  std::string packing;               // Empty, or a result of parse_packing().
};

// kSeparateMaps, or three or four distinct packed letters such as "ORM", in upper case.
[[nodiscard]] std::optional<std::string> parse_packing(std::string_view text);

// These change every level, and return whether there was anything to change.
bool convert_normals(Map& map, NormalConvention convention);
bool convert_microsurface(Map& map, Role wanted);

// With letters: gathers those roles in one map, and moves opacity into the colour map's alpha. A role
// that the material lacks gets a neutral constant, and a material that lacks them all gets no such
// map. With kSeparateMaps: gives each role its own map.
void repack(Material& material, std::string_view packing);

}  // namespace weft
