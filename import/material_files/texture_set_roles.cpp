// The roles of a Minecraft texture set's layers.
#include "formats/texture_set/texture_set.h"
#include "import/material_files/declared_materials.h"
#include "import/material_files/material_files.h"

namespace weft {

namespace fs = std::filesystem;

namespace {

std::array<Role, 4> layer_roles(TextureSetLayer::Kind kind) {
  using Kind = TextureSetLayer::Kind;
  if (kind == Kind::color) return whole_image_roles(Role::color);
  if (kind == Kind::mer || kind == Kind::mers) return kind == Kind::mer ? kMerRoles : kMersRoles;
  const Role role = kind == Kind::normal ? Role::normal : Role::height;
  return {role, role, role, Role::unused};
}

fs::path find_layer_image(const std::string& name, DeclaredMaterials& materials) {
  // In the game's own order.
  constexpr const char* kEndings[] = {".tga", ".png", ".jpg", ".jpeg", ""};
  const fs::path folder = materials.file.parent_path();
  materials.notes.consult(folder);
  std::error_code ignored;
  for (const char* ending : kEndings) {
    if (fs::is_regular_file(folder / (name + ending), ignored))
      return (folder / (name + ending)).lexically_normal();
  }
  for (const char* ending : kEndings) {
    if (fs::path found = materials.find(name + ending); fs::is_regular_file(found, ignored)) return found;
  }
  return folder / (name + ".png");
}

}  // namespace

void declare_texture_set(FileBytes bytes, DeclaredMaterials& materials) {
  std::vector<DeclaredTexture> textures;
  for (const TextureSetLayer& layer : parse_texture_set(bytes, materials.file.string(), materials.notes)) {
    textures.push_back({.where = layer.where,
                        .file = find_layer_image(layer.image, materials),
                        .roles = layer_roles(layer.kind),
                        .convention = NormalConvention::directx,
                        .nearest = true});
  }
  materials.add(texture_set_name(materials.file), std::move(textures), "");
}

}  // namespace weft
