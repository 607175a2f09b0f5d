// The places where a glTF material names a texture.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "formats/json/json.h"
#include "material/material.h"

namespace weft {

struct TextureSlot {
  std::string name;  // Such as "baseColorTexture".
  std::array<Role, 4> roles{};
  bool srgb = false;
  bool core = false;  // Its roles belong to it alone, so they find it in a Weft file.
  size_t image = 0;
  std::string coordinates;  // Equal for slots that are sampled at the same place.
  std::array<std::optional<Wrap>, 2> wrap;
};

// The base colour comes first. Its alpha is opacity, whatever the material's alpha mode.
[[nodiscard]] std::vector<TextureSlot> find_slots(const JsonValue& root, const JsonValue& material,
                                                  Notes& notes);

}  // namespace weft
