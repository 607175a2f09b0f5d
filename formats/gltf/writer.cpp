#include "formats/gltf/writer.h"

#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "formats/gltf/uri.h"

namespace weft {

namespace fs = std::filesystem;

namespace {

using Json = nlohmann::json;

std::string uri_from(const fs::path& out, const fs::path& file) {
  return percent_encode(path_from(out.parent_path(), file).generic_string());
}

// Extensions have URIs too, such as for sounds and light profiles. Extras are the user's own.
void move_uris(Json& value, const UriResolver& resolve, const fs::path& out) {
  if (!value.is_structured()) return;
  for (auto member = value.begin(); member != value.end(); ++member) {
    const std::string key = value.is_object() ? member.key() : "";
    if (key == "uri" && member->is_string() && names_a_file(member->get_ref<const std::string&>())) {
      *member = uri_from(out, resolve(member->get_ref<const std::string&>()));
    } else if (key != "extras") {
      move_uris(*member, resolve, out);
    }
  }
}

// The model's own parts that the extension is added to.
void check_extensible(const JsonValue& root) {
  if (const auto used = root.find("extensionsUsed"); used && !used->is_array())
    used->expected("an array of names");
  std::vector<JsonValue> owners = root.at("materials").items();
  owners.push_back(root);
  for (const JsonValue& owner : owners) {
    if (const auto all = owner.find("extensions"); all && !all->is_object()) all->expected("an object");
  }
}

void add_extension(Json& root, const GltfExtension& extension, const fs::path& out) {
  const std::string name(kGltfExtension);
  Json& used = root["extensionsUsed"];
  if (std::find(used.begin(), used.end(), name) == used.end()) used.push_back(name);
  Json files;
  for (const fs::path& file : extension.files) files.push_back({{"uri", uri_from(out, file)}});
  root["extensions"][name] = {{"files", files}};

  // The model may have been through Weft before.
  for (Json& material : root["materials"]) {
    if (material.contains("extensions") && material["extensions"].is_object())
      material["extensions"].erase(name);
  }
  for (const GltfExtension::Set& set : extension.sets) {
    Json written = {{"file", set.file}, {"textures", set.textures}};
    if (!set.maps.empty()) written["maps"] = set.maps;
    root["materials"][set.material]["extensions"][name]["sets"].push_back(written);
  }
}

void append_text(std::vector<std::byte>& bytes, std::string_view text) {
  const FileBytes more = std::as_bytes(std::span(text));
  bytes.insert(bytes.end(), more.begin(), more.end());
}

void append_number(std::vector<std::byte>& bytes, uint64_t number) {
  for (int shift = 0; shift < 32; shift += 8) bytes.push_back(static_cast<std::byte>(number >> shift));
}

std::vector<std::byte> make_glb(std::string text, const GltfDocument& model, const fs::path& out) {
  text.resize((text.size() + 3) / 4 * 4, ' ');
  const uint64_t length = 20 + text.size() + model.later_chunks.size;
  if (length > std::numeric_limits<uint32_t>::max())
    refuse(out.string(), "would pass GLB's 4 GiB; write a .gltf");
  std::vector<std::byte> bytes;
  append_text(bytes, "glTF");
  for (const uint64_t number : {uint64_t{2}, length, uint64_t{text.size()}}) append_number(bytes, number);
  append_text(bytes, "JSON" + text);
  append_text(bytes, as_text(read_file_range(model.file, model.later_chunks)));
  return bytes;
}

std::vector<ModelFile> make_files(const GltfDocument& model, Json root, const fs::path& out) {
  std::vector<ModelFile> files(1, {out, {}});
  if (extension_of(out) == "glb") {
    files.front().bytes = make_glb(root.dump(-1, ' ', false, Json::error_handler_t::replace), model, out);
    return files;
  }
  const std::optional<JsonValue> buffers = model.root.find("buffers");
  if (model.binary && buffers && buffers->size() > 0 && !buffers->item(0).find("uri")) {
    // Not model.bin, which may well belong to another model.
    files.push_back({fs::path(out) += ".bin", read_file_range(model.file, *model.binary)});
    root["buffers"][0]["uri"] = uri_from(out, files.back().path);
  }
  append_text(files.front().bytes, root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  return files;
}

}  // namespace

std::vector<ModelFile> write_gltf(const GltfDocument& model, const GltfExtension& extension,
                                  const UriResolver& resolve, const fs::path& out) {
  if (!has_model_extension(out)) refuse(out.string(), "a model's name must end in .gltf or .glb");
  check_extensible(model.root);
  Json root = model.root.json();
  move_uris(root, resolve, out);
  add_extension(root, extension, out);
  return make_files(model, std::move(root), out);
}

}  // namespace weft
