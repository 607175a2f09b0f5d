#include "import/gltf/model.h"

#include <fmt/core.h>

#include "formats/gltf/uri.h"
#include "formats/limits.h"

namespace weft {

namespace fs = std::filesystem;

fs::path find_uri_file(const GltfModel& model, std::string_view uri, Notes& notes) {
  const std::string scheme = uri_scheme(uri);
  if (scheme == "file") {
    uri.remove_prefix(std::string_view(uri.substr(5).starts_with("///") ? "file://" : "file:").size());
  } else if (!scheme.empty()) {
    refuse(model.file.string(),
           fmt::format("Weft does not download {}; save it beside the model and name it there", uri));
  }
  const fs::path folder = model.file.parent_path();
  std::error_code ignored;
  fs::path decoded = model.files.find(folder, percent_decode(uri), notes);
  // Some exporters do not escape a % in a file's name.
  return fs::exists(decoded, ignored) || !fs::exists(folder / uri, ignored) ? std::move(decoded)
                                                                            : folder / uri;
}

GltfModel read_model(const fs::path& file, Notes& notes) {
  notes.consult(file);
  const auto read = [&](ByteRange range) { return read_file_range(file, range); };
  return {parse_gltf(file, checked_file_size(file, kMaxModelBytes), read, notes), {}, {}};
}

void find_model_file(const GltfModel& model, ImageSource& image, Notes& notes) {
  image.file = image.file.empty() ? model.file : find_uri_file(model, image.file.string(), notes);
}

std::vector<fs::path> referenced_files(const GltfModel& model) {
  std::vector<fs::path> files;
  Notes repeated;
  for (const std::string& uri : file_uris(model)) files.push_back(find_uri_file(model, uri, repeated));
  return files;
}

std::vector<ModelFile> write_model(const GltfModel& model, const std::vector<MaterialSource>& sets,
                                   const std::vector<fs::path>& weft_files, const fs::path& out,
                                   Originals originals) {
  GltfExtension extension{weft_files, {}};
  for (const SetBinding& binding : model.bindings) {
    extension.sets.push_back({binding.material, binding.set, binding.slots, {}});
    for (const auto& [slot, map] : binding.maps)
      extension.sets.back().maps[slot] = sets.at(binding.set).maps.at(map).map.name;
  }
  Notes repeated;
  return write_gltf(
      model, extension, [&](std::string_view uri) { return find_uri_file(model, uri, repeated); }, out,
      originals);
}

}  // namespace weft
