#include "import/gltf/slots.h"

#include <algorithm>
#include <set>
#include <string_view>

namespace weft {
namespace {

using enum Role;

struct KnownSlot {
  std::string_view extension;
  std::string_view name;
  std::array<Role, 4> roles;
  bool srgb = false;
};

constexpr std::string_view kSpecularGlossiness = "KHR_materials_pbrSpecularGlossiness";

// A coat's roughness is plain data, so that nothing mistakes it for the surface's own.
constexpr KnownSlot kSlots[] = {
    {"", "baseColorTexture", {color, color, color, opacity}, true},
    {kSpecularGlossiness, "diffuseTexture", {color, color, color, opacity}, true},
    {"", "normalTexture", {normal, normal, normal, unused}},
    {"", "metallicRoughnessTexture", {unused, roughness, metalness, unused}},
    {kSpecularGlossiness, "specularGlossinessTexture", {specular, specular, specular, gloss}, true},
    {"", "occlusionTexture", {occlusion, unused, unused, unused}},
    {"", "emissiveTexture", {emissive, emissive, emissive, unused}, true},
    {"KHR_materials_transmission", "transmissionTexture", {transmission, unused, unused, unused}},
    {"ADOBE_materials_thin_transparency", "transmissionTexture", {transmission, unused, unused, unused}},
    {"KHR_materials_volume", "thicknessTexture", {unused, data, unused, unused}},
    {"KHR_materials_specular", "specularTexture", {unused, unused, unused, specular}},
    {"KHR_materials_specular", "specularColorTexture", {specular, specular, specular, unused}, true},
    {"KHR_materials_clearcoat", "clearcoatTexture", {data, unused, unused, unused}},
    {"KHR_materials_clearcoat", "clearcoatRoughnessTexture", {unused, data, unused, unused}},
    {"KHR_materials_clearcoat", "clearcoatNormalTexture", {normal, normal, normal, unused}},
    {"KHR_materials_sheen", "sheenColorTexture", {data, data, data, unused}, true},
    {"KHR_materials_sheen", "sheenRoughnessTexture", {unused, unused, unused, data}},
    {"KHR_materials_iridescence", "iridescenceTexture", {data, unused, unused, unused}},
    {"KHR_materials_iridescence", "iridescenceThicknessTexture", {unused, data, unused, unused}},
    {"KHR_materials_anisotropy", "anisotropyTexture", {data, data, data, unused}},
    {"KHR_materials_diffuse_transmission",
     "diffuseTransmissionTexture",
     {unused, unused, unused, transmission}},
    {"KHR_materials_diffuse_transmission",
     "diffuseTransmissionColorTexture",
     {transmission, transmission, transmission, unused},
     true},
};

// Another extension may give a familiar name other channels. Outside any extension, a name has one meaning.
const KnownSlot* find_known(const GltfTexture& texture) {
  return std::find_if(std::begin(kSlots), std::end(kSlots), [&](const KnownSlot& slot) {
    return slot.name == texture.slot && (slot.extension == texture.extension || texture.extension.empty());
  });
}

TextureSlot make_slot(const GltfTexture& texture, size_t image, Notes& notes) {
  const KnownSlot* known = find_known(texture);
  if (known == std::end(kSlots)) {
    notes.guess(NoteCode::unknown_role, texture.where, "is of no known role, so it is kept as data");
    return {texture.slot, texture, image, {data, data, data, data}};
  }
  const bool core = known->extension.empty() || known->extension == kSpecularGlossiness;
  return {texture.slot, texture, image, known->roles, known->srgb, core};
}

// A slot whose name could mean another gains its extension's.
void make_slot_names_unique(std::vector<TextureSlot>& slots) {
  const Words known = known_slot_names();
  std::set<std::string> taken;
  for (TextureSlot& slot : slots) {
    const bool borrowed =
        find_known(slot.texture) == std::end(kSlots) && std::count(known.begin(), known.end(), slot.name) > 0;
    if ((borrowed || !taken.insert(slot.name).second) && !slot.texture.extension.empty())
      slot.name = slot.texture.extension + "." + slot.name;
  }
}

// A file has one opacity, which weights its colours' mips, and one roughness or gloss to convert and pack.
void separate_workflows(std::vector<TextureSlot>& slots) {
  const auto has = [&](std::string_view name) {
    return std::ranges::count(slots, name, &TextureSlot::name) > 0;
  };
  const bool alpha_shows =
      std::ranges::any_of(slots, [](const TextureSlot& slot) { return slot.texture.alpha_shows; });
  const bool clash = (has("baseColorTexture") && has("diffuseTexture") && alpha_shows) ||
                     (has("metallicRoughnessTexture") && has("specularGlossinessTexture"));
  for (TextureSlot& slot : slots)
    slot.second_workflow = clash && slot.texture.extension == kSpecularGlossiness;
}

}  // namespace

Words known_slot_names() {
  Words names;
  for (const KnownSlot& slot : kSlots) names.push_back(slot.name);
  return names;
}

std::vector<TextureSlot> find_slots(const GltfMaterial& material, Notes& notes) {
  std::vector<TextureSlot> slots;
  for (const GltfTexture& texture : material.textures) {
    if (texture.image) {
      slots.push_back(make_slot(texture, *texture.image, notes));
    } else {
      notes.guess(NoteCode::texture_left_out, texture.where, "is left out: its texture has no image");
    }
  }
  std::stable_sort(slots.begin(), slots.end(), [](const TextureSlot& a, const TextureSlot& b) {
    return find_known(a.texture) < find_known(b.texture);
  });
  make_slot_names_unique(slots);
  separate_workflows(slots);
  return slots;
}

}  // namespace weft
