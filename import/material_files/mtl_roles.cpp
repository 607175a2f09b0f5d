// The roles of a Wavefront library's maps.
#include <fmt/core.h>

#include <algorithm>

#include "formats/mtl/mtl.h"
#include "import/material_files/declared_materials.h"

namespace weft {

namespace fs = std::filesystem;

namespace {

struct MtlSlot {
  std::string_view keyword;
  Role role;
  // The format was made before most of these roles, so exporters borrow its slots. A file's name gives that
  // away.
  std::optional<Role> borrowed_for{};
};

constexpr MtlSlot kMtlSlots[] = {{"kd", Role::color},
                                 {"ka", Role::occlusion, Role::color},
                                 {"ks", Role::specular},
                                 {"ke", Role::emissive},
                                 {"ns", Role::gloss, Role::roughness},
                                 {"d", Role::opacity},
                                 {"tr", Role::opacity},
                                 {"opacity", Role::opacity},
                                 {"tf", Role::transmission},
                                 {"bump", Role::height, Role::normal},
                                 {"disp", Role::height, Role::normal},
                                 {"norm", Role::normal},
                                 {"normal", Role::normal},
                                 {"kn", Role::normal},
                                 {"refl", Role::specular, Role::metalness},
                                 {"decal", Role::mask},
                                 {"pr", Role::roughness},
                                 {"pm", Role::metalness},
                                 {"ao", Role::occlusion},
                                 {"ps", Role::data},
                                 {"pc", Role::data},
                                 {"pcr", Role::data},
                                 {"aniso", Role::data},
                                 {"anisor", Role::data}};

class MtlRoles {
 public:
  MtlRoles(const MtlMaterial& material, DeclaredMaterials& materials)
      : material_(material), materials_(materials) {
    for (const MtlMap& map : material.maps) {
      files_.push_back(map.environment ? fs::path() : materials.find(map.file_name));
      if (map.keyword == "kd" && !map.environment) color_ = files_.back();
      has_opacity_ = has_opacity_ || map.keyword == "d" || map.keyword == "tr" || map.keyword == "opacity";
    }
  }

  std::vector<DeclaredTexture> textures() {
    std::vector<DeclaredTexture> textures;
    for (size_t i = 0; i < files_.size(); ++i) {
      const MtlMap& map = material_.maps[i];
      // Most exporters repeat the colour as the ambient map.
      if (map.keyword == "ka" && files_[i] == color_) continue;
      if (map.keyword == "kd" && !map.environment && files_[i] != color_) {
        // Renderers take the last. A misspelt newmtl between them looks the same.
        materials_.notes.guess(NoteCode::rival_files, map.where,
                               fmt::format("skipped: {} has a later map_Kd, {}; remove one", material_.name,
                                           color_.filename().string()));
        continue;
      }
      if (map.environment) {
        materials_.notes.decide(map.where, "skipped: an environment map is no part of the surface");
        continue;
      }
      textures.push_back({.where = map.where,
                          .file = files_[i],
                          .roles = roles_of(map, files_[i]),
                          .srgb = is_srgb_space(map.color_space),
                          .wrap = {map.wrap, map.wrap},
                          .placement = map.placement});
    }
    unpack_as_gltf(textures);
    return textures;
  }

 private:
  // A model that was converted from glTF names one image for both, and the format lost their channels.
  void unpack_as_gltf(std::vector<DeclaredTexture>& textures) {
    const auto whole_image_for = [&](Role role) {
      return std::ranges::find(textures, std::array{role, role, role, Role::unused}, &DeclaredTexture::roles);
    };
    const auto rough = whole_image_for(Role::roughness);
    const auto metal = whole_image_for(Role::metalness);
    if (rough == textures.end() || metal == textures.end() || rough->file != metal->file) return;
    const std::optional<ImageSurvey> survey = materials_.probe.try_survey(rough->file);
    if (!survey || survey->grey) return;
    rough->roles = roles_of_use(rough->file, Role::roughness, 1);
    metal->roles = roles_of_use(metal->file, Role::metalness, 2);
    materials_.notes.guess(
        NoteCode::assumed_role, rough->where,
        fmt::format(
            "{} is assumed to have roughness in G and metalness in B, as in glTF; -imfchan overrides this",
            rough->file.filename().string()));
  }

  std::array<Role, 4> roles_of(const MtlMap& map, const fs::path& file) {
    const auto* slot = std::ranges::find(kMtlSlots, map.keyword, &MtlSlot::keyword);
    if (slot == std::end(kMtlSlots)) {
      // Such as map_RMA and map_ORM.
      if (const std::optional<RoleWord> word = find_role_word(map.keyword); word && map.keyword.size() > 2)
        return word->roles;
      materials_.notes.guess(
          NoteCode::unknown_role, map.where,
          fmt::format("map_{:.40} is of no known role, so it is kept as data", map.keyword));
      return whole_image_roles(Role::data);
    }
    const Role role = role_in_slot(*slot, file);
    if (role == Role::opacity && !map.channel) return opacity_roles(file);
    std::array<Role, 4> roles = roles_of_use(file, role, role == Role::color ? std::nullopt : map.channel);
    if (role == Role::color && !has_opacity_) roles[3] = Role::opacity;
    return roles;
  }

  [[nodiscard]] Role role_in_slot(const MtlSlot& slot, const fs::path& file) const {
    if (!slot.borrowed_for) return slot.role;
    const std::optional<RoleWord> word = role_in_name(file);
    const auto is_named = [&](Role role) { return word && std::ranges::count(word->roles, role) > 0; };
    if (slot.borrowed_for == Role::color)
      return color_.empty() && !is_named(slot.role) ? Role::color : slot.role;
    if (is_named(*slot.borrowed_for)) return *slot.borrowed_for;
    // Blender writes its roughness and metalness to these slots, whatever the images are called.
    if (slot.borrowed_for != Role::normal)
      return material_.from_blender && !is_named(slot.role) ? *slot.borrowed_for : slot.role;
    if (is_named(Role::height) && !word->everyday) return slot.role;
    const std::optional<ImageSurvey> survey = materials_.probe.try_survey(file);
    return survey && survey->normals ? Role::normal : slot.role;
  }

  // A picture that is given as the opacity has that in its alpha.
  [[nodiscard]] std::array<Role, 4> opacity_roles(const fs::path& file) const {
    const auto is_picture = [&] {
      const std::optional<ImageSurvey> survey = materials_.probe.try_survey(file);
      return survey && !survey->grey && materials_.probe.header(ImageSource(file)).channels == 4;
    };
    if (file == color_ || is_picture()) return {Role::unused, Role::unused, Role::unused, Role::opacity};
    return whole_image_roles(Role::opacity);
  }

  const MtlMaterial& material_;
  DeclaredMaterials& materials_;
  std::vector<fs::path> files_;  // For each map.
  fs::path color_;
  bool has_opacity_ = false;
};

}  // namespace

void declare_mtl(FileBytes bytes, DeclaredMaterials& materials) {
  for (const MtlMaterial& material : parse_mtl(bytes, materials.file.string(), materials.notes))
    materials.add(material.name, MtlRoles(material, materials).textures(), material.error);
}

}  // namespace weft
