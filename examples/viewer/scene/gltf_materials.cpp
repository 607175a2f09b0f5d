// Reads glTF's materials, and the extension that points their textures at .weft files. See docs/gltf.md.
#include <glm/gtc/type_ptr.hpp>

#include "scene/gltf.h"

namespace viewer {
namespace {

using tinygltf::Value;

constexpr const char* kExtension = "WEFT_compressed_textures";
constexpr std::array<std::string_view, kSlots> kSlotNames{
    "baseColorTexture", "normalTexture", "metallicRoughnessTexture", "occlusionTexture", "emissiveTexture"};

// What is absent, or has the wrong type, reads as null or as empty.
Value member(const Value& object, const std::string& key) {
  return object.Has(key) ? object.Get(key) : Value();
}
Value extension(const tinygltf::ExtensionMap& all, const std::string& name) {
  return member(Value(all), name);
}
Value::Array elements(const Value& array) { return array.Get<Value::Array>(); }
float number(const Value& value, float otherwise) {
  return value.IsNumber() ? static_cast<float>(value.GetNumberAsDouble()) : otherwise;
}
int index_in(const Value& value, int otherwise) { return value.IsInt() ? value.GetNumberAsInt() : otherwise; }
glm::vec2 two_numbers(const Value& array, float otherwise) {
  if (array.ArrayLen() != 2) return glm::vec2(otherwise);
  return {number(array.Get(0), otherwise), number(array.Get(1), otherwise)};
}

Wrap wrap_of(int mode) {
  if (mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE) return kClamp;
  return mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT ? kMirror : kRepeat;
}

template <class TextureInfo>
Slot read_slot(const tinygltf::Model& model, const TextureInfo& info) {
  Slot slot;
  if (info.index < 0) return slot;
  const tinygltf::Texture& texture = item(model.textures, info.index, "texture");
  slot.is_used = 1;
  slot.image = texture.source;
  if (texture.sampler >= 0) {
    const tinygltf::Sampler& sampler = item(model.samplers, texture.sampler, "sampler");
    slot.wrap = {wrap_of(sampler.wrapS), wrap_of(sampler.wrapT)};
  }
  const Value transform = extension(info.extensions, "KHR_texture_transform");
  const glm::vec2 offset = two_numbers(member(transform, "offset"), 0);
  const glm::vec2 scale = two_numbers(member(transform, "scale"), 1);
  const float angle = number(member(transform, "rotation"), 0);
  slot.to_u = {std::cos(angle) * scale.x, std::sin(angle) * scale.y, offset.x, 0};
  slot.to_v = {-std::sin(angle) * scale.x, std::cos(angle) * scale.y, offset.y, 0};
  slot.uv_set = index_in(member(transform, "texCoord"), info.texCoord);
  if (slot.uv_set > 1) throw std::runtime_error("the viewer reads only TEXCOORD_0 and TEXCOORD_1");
  return slot;
}

Material read_material(const tinygltf::Model& model, const tinygltf::Material& from) {
  const tinygltf::PbrMetallicRoughness& pbr = from.pbrMetallicRoughness;
  Material material;
  if (pbr.baseColorFactor.size() == 4) material.color = glm::make_vec4(pbr.baseColorFactor.data());
  if (from.emissiveFactor.size() == 3) material.emissive = glm::make_vec3(from.emissiveFactor.data());
  material.cutoff = static_cast<float>(from.alphaCutoff);
  material.metalness = static_cast<float>(pbr.metallicFactor);
  material.roughness = static_cast<float>(pbr.roughnessFactor);
  material.normal_scale = static_cast<float>(from.normalTexture.scale);
  material.occlusion_strength = static_cast<float>(from.occlusionTexture.strength);
  material.slots = {read_slot(model, pbr.baseColorTexture), read_slot(model, from.normalTexture),
                    read_slot(model, pbr.metallicRoughnessTexture), read_slot(model, from.occlusionTexture),
                    read_slot(model, from.emissiveTexture)};
  material.alpha = from.alphaMode == "MASK" ? kCutOut : from.alphaMode == "BLEND" ? kBlended : kOpaque;
  material.is_double_sided = from.doubleSided ? 1 : 0;
  return material;
}

// Opens a file when the first slot needs it, so that files with only other slots take no memory.
int open_file(const Value::Array& files, int index, Scene& scene) {
  const std::string uri = member(item(files, index, ".weft file"), "uri").Get<std::string>();
  const std::filesystem::path path = path_of(uri, scene);
  for (int i = 0; i < std::ssize(scene.files); ++i) {
    if (scene.files[i].path == path) return i;
  }
  scene.files.emplace_back(path);
  return static_cast<int>(scene.files.size()) - 1;
}

void read_set(const Value& set, const Value::Array& files, Material& material, Scene& scene) {
  // Extensions' maps, such as a clear coat's normals, may have the same roles as the surface's own.
  std::set<std::string> other_maps;
  const Value maps = member(set, "maps");
  for (const std::string& slot : maps.Keys()) other_maps.insert(maps.Get(slot).Get<std::string>());
  for (const Value& name : elements(member(set, "textures"))) {
    const auto slot =
        std::find(kSlotNames.begin(), kSlotNames.end(), name.Get<std::string>()) - kSlotNames.begin();
    if (slot == kSlots) continue;
    const int file = material.slots[slot].file = open_file(files, index_in(member(set, "file"), -1), scene);
    scene.files[file].add_slot(static_cast<SlotIndex>(slot), other_maps);
  }
}

void point_slots_at_files(Scene& scene) {
  size_t end = 0;
  for (WeftFile& file : scene.files) {
    file.gpu_offset = static_cast<uint32_t>(end);
    end += file.append_gpu_buffer(nullptr);
  }
  for (Material& material : scene.materials) {
    for (int s = 0; s < kSlots; ++s) {
      Slot& slot = material.slots[s];
      if (slot.file < 0) continue;
      const WeftFile& file = scene.files[slot.file];
      slot.channels = glm::make_vec4(file.textures[file.texture_of(static_cast<SlotIndex>(s))].channels);
      slot.gpu_offset = file.gpu_offset;
      slot.inverts_green = file.inverts_green[s] ? 1 : 0;
    }
  }
}

}  // namespace

void add_materials(const tinygltf::Model& model, Scene& scene) {
  const Value::Array files = elements(member(extension(model.extensions, kExtension), "files"));
  for (const tinygltf::Material& from : model.materials) {
    Material& material = scene.materials.emplace_back(read_material(model, from));
    for (const Value& set : elements(member(extension(from.extensions, kExtension), "sets")))
      read_set(set, files, material, scene);
  }
  scene.materials.emplace_back();
  point_slots_at_files(scene);
}

}  // namespace viewer
