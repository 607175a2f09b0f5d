#include "formats/gltf/extensions.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/gltf/reader.h"

namespace weft {
namespace {

constexpr std::string_view kKnownExtensions[] = {
    // Materials and textures
    "ADOBE_materials_thin_transparency", "EXT_texture_avif", "EXT_texture_webp", "KHR_animation_pointer",
    "KHR_materials_anisotropy", "KHR_materials_clearcoat", "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion", "KHR_materials_emissive_strength", "KHR_materials_ior",
    "KHR_materials_iridescence", "KHR_materials_pbrSpecularGlossiness", "KHR_materials_sheen",
    "KHR_materials_specular", "KHR_materials_transmission", "KHR_materials_unlit", "KHR_materials_variants",
    "KHR_materials_volume", "KHR_texture_basisu", "KHR_texture_transform", "MSFT_texture_dds",
    // Meshes and scenes
    "EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "KHR_draco_mesh_compression", "KHR_lights_punctual",
    "KHR_mesh_quantization", "KHR_meshopt_compression", "KHR_node_visibility", "KHR_xmp_json_ld", "MSFT_lod"};

void add_animated_pointers(const JsonValue& animation, size_t index,
                           std::map<std::string, std::string>& pointers) {
  const std::optional<JsonValue> channels = animation.find("channels");
  for (size_t i = 0; channels && i < channels->size(); ++i) {
    const JsonValue channel = channels->item(i);
    const std::optional<JsonValue> target = find_extension(channel.at("target"), "KHR_animation_pointer");
    if (!target) continue;
    std::string& motion = pointers[target->at("pointer").text()];
    const JsonValue samplers = animation.at("samplers");
    const JsonValue sampler = samplers.item(channel.at("sampler").index_into(samplers));
    motion += fmt::format("({} {} {} {})", index, sampler.at("input").compact_text(),
                          sampler.at("output").compact_text(), sampler.text_or("interpolation", "LINEAR"));
  }
}

}  // namespace

std::optional<JsonValue> find_extension(const JsonValue& object, std::string_view name) {
  const std::optional<JsonValue> extensions = object.find("extensions");
  return extensions ? extensions->find(name) : std::nullopt;
}

bool is_known_extension(std::string_view name) {
  return std::count(std::begin(kKnownExtensions), std::end(kKnownExtensions), name) > 0;
}

std::optional<JsonValue> find_unknown_extension(const JsonValue& object) {
  const std::optional<JsonValue> all = object.find("extensions");
  if (!all || !all->is_object()) return std::nullopt;
  for (const std::string& name : all->keys()) {
    if (!is_known_extension(name) && name != kGltfExtension) return all->at(name);
  }
  return std::nullopt;
}

std::optional<JsonValue> find_moving_scripts(const JsonValue& root) {
  std::optional<JsonValue> scripts = find_extension(root, "KHR_interactivity");
  if (scripts && scripts->compact_text().find("KHR_texture_transform") == std::string::npos) scripts.reset();
  return scripts;
}

void note_unread_extensions(const JsonValue& root, Notes& notes) {
  ignore_if_malformed(notes, [&] {
    const std::optional<JsonValue> required = root.find("extensionsRequired");
    for (const JsonValue& name : required ? required->items() : std::vector<JsonValue>()) {
      if (is_known_extension(name.text())) continue;
      notes.warn(
          NoteCode::unknown_extension, name.where(),
          fmt::format("Weft does not know {}, and reads the textures as if it were absent", name.text()));
    }
  });
  ignore_if_malformed(notes, [&] {
    if (const std::optional<JsonValue> scripts = find_moving_scripts(root)) {
      notes.warn(NoteCode::unknown_extension, scripts->where(),
                 "may move a texture, which Weft cannot follow; those that start in one place share a file");
    }
  });
}

std::map<std::string, std::string> animated_pointers(const JsonValue& root, Notes& notes) {
  std::map<std::string, std::string> pointers;
  ignore_if_malformed(notes, [&] {
    const std::optional<JsonValue> animations = root.find("animations");
    for (size_t i = 0; animations && i < animations->size(); ++i)
      ignore_if_malformed(notes, [&] { add_animated_pointers(animations->item(i), i, pointers); });
  });
  return pointers;
}

}  // namespace weft
