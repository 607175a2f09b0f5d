#include <algorithm>
#include <limits>
#include <nlohmann/json.hpp>

#include "formats/gltf/uri.h"
#include "import/gltf/model.h"

namespace weft {

namespace fs = std::filesystem;

namespace {

using Json = nlohmann::json;

std::string uri_from(const fs::path& out, const fs::path& file) {
  return percent_encode(path_from(out.parent_path(), file).generic_string());
}

// Extensions have URIs too, such as for sounds and light profiles. Extras are the user's own.
void move_uris(Json& value, const GltfModel& model, const fs::path& out) {
  if (!value.is_structured()) return;
  for (auto member = value.begin(); member != value.end(); ++member) {
    const std::string key = value.is_object() ? member.key() : "";
    if (key == "uri" && member->is_string() && names_a_file(member->get_ref<const std::string&>())) {
      Notes repeated;
      *member = uri_from(out, find_uri_file(model, member->get_ref<const std::string&>(), repeated));
    } else if (key != "extras") {
      move_uris(*member, model, out);
    }
  }
}

void add_extension(Json& root, const GltfModel& model, const std::vector<MaterialSource>& sets,
                   const std::vector<fs::path>& weft_files, const fs::path& out) {
  const std::string name(kGltfExtension);
  Json& used = root["extensionsUsed"];
  if (std::find(used.begin(), used.end(), name) == used.end()) used.push_back(name);
  Json files;
  for (const fs::path& file : weft_files) files.push_back({{"uri", uri_from(out, file)}});
  root["extensions"][name] = {{"files", files}};

  // The model may have been through Weft before.
  for (Json& material : root["materials"]) {
    if (material.contains("extensions") && material["extensions"].is_object())
      material["extensions"].erase(name);
  }
  for (const SetBinding& binding : model.bindings) {
    Json set = {{"file", binding.set}, {"textures", binding.slots}};
    for (const auto& [slot, map] : binding.maps)
      set["maps"][slot] = sets.at(binding.set).maps.at(map).map.name;
    root["materials"][binding.material]["extensions"][name]["sets"].push_back(set);
  }
}

void append_text(std::vector<std::byte>& bytes, std::string_view text) {
  const Bytes more = std::as_bytes(std::span(text));
  bytes.insert(bytes.end(), more.begin(), more.end());
}

void append_number(std::vector<std::byte>& bytes, uint64_t number) {
  for (int shift = 0; shift < 32; shift += 8) bytes.push_back(static_cast<std::byte>(number >> shift));
}

std::vector<std::byte> make_glb(std::string text, const GltfModel& model, const fs::path& out) {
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

std::vector<ModelFile> make_files(const GltfModel& model, Json root, const fs::path& out) {
  std::vector<ModelFile> files(1, {out, {}});
  if (extension_of(out) == "glb") {
    files.front().bytes = make_glb(root.dump(-1, ' ', false, Json::error_handler_t::replace), model, out);
    return files;
  }
  if (model.binary && root.contains("buffers") && !root["buffers"].at(0).contains("uri")) {
    // Not model.bin, which may well belong to another model.
    files.push_back({fs::path(out) += ".bin", read_file_range(model.file, *model.binary)});
    root["buffers"][0]["uri"] = uri_from(out, files.back().path);
  }
  append_text(files.front().bytes, root.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
  return files;
}

}  // namespace

std::vector<ModelFile> write_model(const GltfModel& model, const std::vector<MaterialSource>& sets,
                                   const std::vector<fs::path>& weft_files, const fs::path& out) {
  if (!has_model_extension(out)) refuse(out.string(), "a model's name must end in .gltf or .glb");
  try {
    Json root = model.root.json();
    move_uris(root, model, out);
    add_extension(root, model, sets, weft_files, out);
    return make_files(model, std::move(root), out);
  } catch (const Json::exception& error) {
    refuse(model.file.string(), std::string("is not valid glTF: ") + error.what());
  }
}

}  // namespace weft
