#include "formats/gltf/weft_extension.h"

#include "formats/gltf/extensions.h"

namespace weft {
namespace {

GltfExtension::Set read_extension_set(const JsonValue& stated, size_t material, const JsonValue& files) {
  GltfExtension::Set set{material, stated.at("file").index_into(files), {}, {}};
  for (const JsonValue& slot : stated.at("textures").items()) set.textures.push_back(slot.text());
  if (const std::optional<JsonValue> maps = stated.find("maps")) {
    for (const std::string& slot : maps->keys()) set.maps[slot] = maps->at(slot).text();
  }
  return set;
}

}  // namespace

GltfExtension read_weft_extension(const GltfDocument& model, const UriResolver& resolve) {
  const std::optional<JsonValue> stated = find_extension(model.root, kGltfExtension);
  if (!stated) refuse(model.file.string(), "names no .weft files; give a model that --gltf wrote");
  GltfExtension extension;
  const JsonValue files = stated->at("files");
  for (const JsonValue& file : files.items()) extension.files.push_back(resolve(file.at("uri").text()));
  const JsonValue materials = model.root.at("materials");
  for (size_t m = 0; m < materials.size(); ++m) {
    const std::optional<JsonValue> own = find_extension(materials.item(m), kGltfExtension);
    if (!own) continue;
    for (const JsonValue& set : own->at("sets").items())
      extension.sets.push_back(read_extension_set(set, m, files));
  }
  return extension;
}

}  // namespace weft
