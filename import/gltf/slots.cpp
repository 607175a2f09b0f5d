#include "import/gltf/slots.h"

#include <fmt/core.h>

#include <algorithm>

#include "import/gltf/model.h"

namespace weft {
namespace {

using enum Role;

struct KnownSlot {
  std::string_view name;
  std::array<Role, 4> roles;
  bool srgb = false;
  bool core = false;
};

// A coat's roughness is plain data, so that nothing mistakes it for the surface's own.
constexpr KnownSlot kSlots[] = {
    {"baseColorTexture", {color, color, color, opacity}, true, true},
    {"diffuseTexture", {color, color, color, opacity}, true, true},
    {"normalTexture", {normal, normal, normal, unused}, false, true},
    {"metallicRoughnessTexture", {unused, roughness, metalness, unused}, false, true},
    {"specularGlossinessTexture", {specular, specular, specular, gloss}, true, true},
    {"occlusionTexture", {occlusion, unused, unused, unused}, false, true},
    {"emissiveTexture", {emissive, emissive, emissive, unused}, true, true},
    {"transmissionTexture", {transmission, unused, unused, unused}},
    {"thicknessTexture", {unused, data, unused, unused}},
    {"specularTexture", {unused, unused, unused, specular}},
    {"specularColorTexture", {specular, specular, specular, unused}, true},
    {"clearcoatTexture", {data, unused, unused, unused}},
    {"clearcoatRoughnessTexture", {unused, data, unused, unused}},
    {"clearcoatNormalTexture", {normal, normal, normal, unused}},
    {"sheenColorTexture", {data, data, data, unused}, true},
    {"sheenRoughnessTexture", {unused, unused, unused, data}},
    {"iridescenceTexture", {data, unused, unused, unused}},
    {"iridescenceThicknessTexture", {unused, data, unused, unused}},
    {"anisotropyTexture", {data, data, data, unused}},
    {"diffuseTransmissionTexture", {unused, unused, unused, transmission}},
    {"diffuseTransmissionColorTexture", {transmission, transmission, transmission, unused}, true},
};

const KnownSlot* find_known(std::string_view name) {
  return std::find_if(std::begin(kSlots), std::end(kSlots),
                      [&](const KnownSlot& slot) { return slot.name == name; });
}

std::optional<JsonValue> find_extension(const JsonValue& object, std::string_view name) {
  const std::optional<JsonValue> extensions = object.find("extensions");
  return extensions ? extensions->find(name) : std::nullopt;
}

std::string coordinates_of(const JsonValue& info) {
  constexpr double kAny = 1e30;
  std::optional<JsonValue> set = info.find("texCoord");
  std::array<double, 5> place = {0, 0, 1, 1, 0};
  if (const std::optional<JsonValue> transform = find_extension(info, "KHR_texture_transform")) {
    if (transform->find("texCoord")) set = transform->find("texCoord");
    for (size_t axis = 0; axis < 2; ++axis) {
      if (const auto offset = transform->find("offset")) place[axis] = offset->item(axis).number(-kAny, kAny);
      if (const auto scale = transform->find("scale"))
        place[2 + axis] = scale->item(axis).number(-kAny, kAny);
    }
    if (const auto rotation = transform->find("rotation")) place[4] = rotation->number(-kAny, kAny);
  }
  std::string text = std::to_string(set ? set->integer(0, 255) : 0);
  // Adding zero turns -0 into 0.
  for (const double value : place) text += fmt::format(" {}", static_cast<float>(value) + 0.0F);
  return text;
}

std::optional<JsonValue> find_source(const JsonValue& texture) {
  std::optional<JsonValue> source = texture.find("source");
  for (const char* name :
       {"EXT_texture_webp", "MSFT_texture_dds", "KHR_texture_basisu", "EXT_texture_avif"}) {
    const std::optional<JsonValue> extension = find_extension(texture, name);
    if (!source && extension) source = extension->find("source");
  }
  return source;
}

// Exporters leave out the mode even for an atlas, so only a stated one counts. Mirroring never puts
// opposite edges side by side.
std::array<std::optional<Wrap>, 2> stated_wrap(const JsonValue& root, const JsonValue& texture) {
  constexpr int64_t kRepeat = 10497;
  std::array<std::optional<Wrap>, 2> wrap;
  const std::optional<JsonValue> index = texture.find("sampler");
  if (!index) return wrap;
  const JsonValue sampler = root.at("samplers").item(index->index_into(root.at("samplers")));
  for (size_t axis = 0; axis < 2; ++axis) {
    if (const auto mode = sampler.find(axis == 0 ? "wrapS" : "wrapT")) {
      wrap[axis] = mode->integer(0, 65535) == kRepeat ? Wrap::repeat : Wrap::clamp;
    }
  }
  return wrap;
}

void add_slot(const JsonValue& root, const std::string& name, const JsonValue& info,
              std::vector<TextureSlot>& slots, Notes& notes) {
  const JsonValue texture = root.at("textures").item(info.at("index").index_into(root.at("textures")));
  const std::optional<JsonValue> source = find_source(texture);
  if (!source) return notes.guess(info.where(), "is left out: its texture has no image");
  KnownSlot known = {name, {data, data, data, data}};
  if (const KnownSlot* found = find_known(name); found != std::end(kSlots)) {
    known = *found;
  } else {
    notes.guess(info.where(), "is of no known role, so it is kept as data");
  }
  slots.push_back({name, known.roles, known.srgb, known.core, source->index_into(root.at("images")),
                   coordinates_of(info), stated_wrap(root, texture)});
}

void collect_slots(const JsonValue& root, const JsonValue& object, std::vector<TextureSlot>& slots,
                   Notes& notes) {
  for (const std::string& key : object.keys()) {
    const JsonValue member = object.at(key);
    if (key == "extras" || key == kGltfExtension) continue;
    if (find_known(key) != std::end(kSlots) ||
        (key.ends_with("Texture") && member.is_object() && member.find("index"))) {
      add_slot(root, key, member, slots, notes);
    } else if (member.is_object()) {
      collect_slots(root, member, slots, notes);
    }
  }
}

}  // namespace

std::vector<TextureSlot> find_slots(const JsonValue& root, const JsonValue& material, Notes& notes) {
  std::vector<TextureSlot> slots;
  collect_slots(root, material, slots, notes);
  std::stable_sort(slots.begin(), slots.end(), [](const TextureSlot& a, const TextureSlot& b) {
    return find_known(a.name) < find_known(b.name);
  });
  return slots;
}

}  // namespace weft
