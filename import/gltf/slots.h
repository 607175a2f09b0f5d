// The roles that glTF and its extensions give a texture's channels.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "formats/gltf/materials.h"
#include "material/material.h"

namespace weft {

struct TextureSlot {
  std::string name;  // Unique in its material.
  GltfTexture texture;
  size_t image = 0;
  std::array<Role, 4> roles{};
  bool srgb = false;
  bool core = false;  // Its roles belong to it alone, so they find it in a Weft file.
  // It is of specular-glossiness, and the material's other workflow would clash with it in one file.
  bool second_workflow = false;
};

[[nodiscard]] Words known_slot_names();

// The colour comes first. Its alpha is opacity, whatever the material's alpha mode.
[[nodiscard]] std::vector<TextureSlot> find_slots(const GltfMaterial& material, Notes& notes);

}  // namespace weft
