// The roles of the images in a MaterialX document.
#include <algorithm>
#include <map>

#include "formats/limits.h"
#include "formats/mtlx/mtlx.h"
#include "import/material_files/declared_materials.h"

namespace weft {

namespace fs = std::filesystem;

namespace {

// The inputs of standard_surface, gltf_pbr, open_pbr_surface and UsdPreviewSurface, which give no name two
// meanings. A coat's are plain data, so that nothing mistakes them for the surface's own.
constexpr std::pair<std::string_view, Role> kMtlxInputs[] = {{"base_color", Role::color},
                                                             {"diffuseColor", Role::color},
                                                             {"opacity", Role::opacity},
                                                             {"alpha", Role::opacity},
                                                             {"geometry_opacity", Role::opacity},
                                                             {"normal", Role::normal},
                                                             {"geometry_normal", Role::normal},
                                                             {"specular_roughness", Role::roughness},
                                                             {"roughness", Role::roughness},
                                                             {"metalness", Role::metalness},
                                                             {"metallic", Role::metalness},
                                                             {"base_metalness", Role::metalness},
                                                             {"occlusion", Role::occlusion},
                                                             {"displacement", Role::height},
                                                             {"emission", Role::emissive},
                                                             {"emission_color", Role::emissive},
                                                             {"emission_luminance", Role::emissive},
                                                             {"emissive", Role::emissive},
                                                             {"emissiveColor", Role::emissive},
                                                             {"specular", Role::specular},
                                                             {"specular_weight", Role::specular},
                                                             {"specular_color", Role::specular},
                                                             {"specularColor", Role::specular},
                                                             {"transmission", Role::transmission},
                                                             {"transmission_weight", Role::transmission},
                                                             {"transmission_color", Role::transmission}};

Role role_of_mtlx_use(const MtlxTexture& texture, const fs::path& file) {
  using Use = MtlxTexture::Use;
  if (texture.use == Use::blend) return Role::mask;
  if (texture.use == Use::control) return Role::data;
  // A shader that is built from parts has no inputs of its own.
  const bool has_input = !texture.input.empty() && texture.input != "bsdf";
  const auto* known =
      std::ranges::find(kMtlxInputs, texture.input, [](const auto& input) { return input.first; });
  const Role role = known != std::end(kMtlxInputs) ? known->second : Role::data;
  if (texture.use == Use::normals || texture.use == Use::height) {
    if (has_input && role == Role::data) return Role::data;
    return texture.use == Use::normals ? Role::normal : Role::height;
  }
  if (!has_input) {
    const std::optional<RoleWord> word = role_in_name(file);
    return word && !word->packed ? word->roles[0] : Role::data;
  }
  return texture.use == Use::inverted && role == Role::roughness ? Role::gloss : role;
}

struct MtlxUseOfFile {
  const MtlxTexture* texture;
  fs::path file;
  Role role;
};

// Where several images are blended into one input, only the likeliest has its role.
void keep_one_for_each_input(std::vector<MtlxUseOfFile>& uses) {
  const auto named_role = [](const MtlxUseOfFile& use) {
    const std::optional<RoleWord> word = role_in_name(use.file);
    return word ? word->roles[0] : Role::data;
  };
  const auto merit = [&](const MtlxUseOfFile& use) {
    return std::pair(named_role(use) == use.role, named_role(use) == Role::data);
  };
  std::map<std::pair<std::string, Role>, MtlxUseOfFile> best;
  for (const MtlxUseOfFile& use : uses) {
    MtlxUseOfFile& kept = best.try_emplace({use.texture->input, use.role}, use).first->second;
    if (merit(use) > merit(kept)) kept = use;
  }
  for (MtlxUseOfFile& use : uses) {
    if (use.role == Role::mask || best.at({use.texture->input, use.role}).file == use.file) continue;
    // Shaders with no input for occlusion get it multiplied into their colour.
    const bool is_shade = named_role(use) == Role::occlusion && use.texture->channel.value_or(0) == 0;
    use.role = is_shade ? Role::occlusion : Role::data;
  }
}

std::vector<DeclaredTexture> mtlx_textures(const MtlxMaterial& material, DeclaredMaterials& materials) {
  std::map<std::string, fs::path> files;
  std::vector<MtlxUseOfFile> uses;
  for (const MtlxTexture& texture : material.textures) {
    const auto [entry, added] = files.try_emplace(texture.file_name);
    if (added) entry->second = materials.find(texture.file_name);
    uses.push_back({&texture, entry->second, role_of_mtlx_use(texture, entry->second)});
  }
  keep_one_for_each_input(uses);
  std::vector<DeclaredTexture> textures;
  textures.reserve(uses.size());
  for (const MtlxUseOfFile& use : uses) {
    const MtlxTexture& texture = *use.texture;
    textures.push_back({texture.where, use.file, roles_of_use(use.file, use.role, texture.channel),
                        is_srgb_space(texture.color_space), NormalConvention::opengl, texture.wrap,
                        texture.nearest, texture.placement});
  }
  return textures;
}

}  // namespace

void declare_mtlx(FileBytes bytes, DeclaredMaterials& materials) {
  const auto include = [&](const std::string& path) {
    const fs::path file = materials.find(path);
    materials.notes.consult(file);
    return MtlxFile{file.string(), read_whole_file(file, kMaxManifestBytes)};
  };
  for (const MtlxMaterial& material :
       parse_mtlx({materials.file.string(), {bytes.begin(), bytes.end()}}, include, materials.notes))
    materials.add(material.name, mtlx_textures(material, materials), material.error);
}

}  // namespace weft
