// glTF 2.0 models, as docs/gltf.md describes them. Errors are std::runtime_error.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "formats/json/json.h"
#include "import/source.h"

namespace weft {

inline constexpr std::string_view kGltfExtension = "WEFT_compressed_textures";

// Some of a glTF material's textures, which share their coordinates and so can be decoded together.
struct SetBinding {
  size_t material = 0;  // In the model.
  size_t set = 0;       // In the result of find_texture_sets().
  std::vector<std::string> slots;
  std::map<std::string, size_t> maps;  // The map of each slot whose roles do not single it out.
};

struct GltfModel {
  std::filesystem::path file;
  JsonValue root;
  // In a GLB: the binary chunk's data, and all of the chunks that follow the JSON.
  std::optional<ByteRange> binary;
  ByteRange later_chunks;
  std::vector<SetBinding> bindings;
  mutable std::map<size_t, std::shared_ptr<const std::vector<std::byte>>> decoded_buffers;
};

// Gets the file's bytes only through `read`, and leaves a GLB's binary chunk unread.
[[nodiscard]] GltfModel parse_model(const std::filesystem::path& file, uint64_t size,
                                    const std::function<std::vector<std::byte>(ByteRange)>& read,
                                    Notes& notes);
[[nodiscard]] GltfModel read_model(const std::filesystem::path& file, Notes& notes);

// These two open no file: where an image is in a file of its own or in an external buffer, its `file`
// is the URI as written, and find_model_file() turns that into a path.
[[nodiscard]] ImageSource model_image(const GltfModel& model, size_t index);
// One material for each distinct set of textures. Sets the model's bindings.
[[nodiscard]] std::vector<MaterialSource> find_texture_sets(GltfModel& model, Notes& notes);

void find_model_file(const GltfModel& model, ImageSource& image, Notes& notes);
[[nodiscard]] std::filesystem::path find_uri_file(const GltfModel& model, std::string_view uri, Notes& notes);
// Every file that the model's images and buffers name.
[[nodiscard]] std::vector<std::filesystem::path> referenced_files(const GltfModel& model);

struct ModelFile {
  std::filesystem::path path;
  std::vector<std::byte> bytes;
};

// The model as it should be at `out`, a .gltf or .glb, pointing at one Weft file for each of `sets`.
// A GLB written as .gltf gives a second file for its binary chunk.
[[nodiscard]] std::vector<ModelFile> write_model(const GltfModel& model,
                                                 const std::vector<MaterialSource>& sets,
                                                 const std::vector<std::filesystem::path>& weft_files,
                                                 const std::filesystem::path& out);

}  // namespace weft
