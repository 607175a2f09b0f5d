// Materials from a glTF model, as docs/gltf.md describes them. Errors are std::runtime_error.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "formats/gltf/materials.h"
#include "formats/gltf/reader.h"
#include "formats/gltf/writer.h"
#include "import/file_search.h"
#include "import/source.h"

namespace weft {

// Some of a glTF material's textures, which are sampled alike and so can be decoded together.
struct SetBinding {
  size_t material = 0;  // In the model.
  size_t set = 0;       // In the result of find_texture_sets().
  std::vector<std::string> slots;
  std::map<std::string, size_t> maps;  // The map of each slot whose roles do not single it out.
  // The first slot's texture, and any other whose sampler may read elsewhere.
  std::vector<GltfTexture> samplings;
};

struct GltfModel : GltfDocument {
  std::vector<SetBinding> bindings;
  mutable FileFinder files;
};

using AlphaTest = std::function<bool(ImageSource)>;

[[nodiscard]] GltfModel read_model(const std::filesystem::path& file, Notes& notes);

// One material for each distinct set of textures. Sets the model's bindings. Opens no file: the images
// are as model_image() gives them, and `has_alpha` is asked only about those whose alpha shows in one
// material and not in another.
[[nodiscard]] std::vector<MaterialSource> find_texture_sets(GltfModel& model, const AlphaTest& has_alpha,
                                                            Notes& notes);

// The file that one of the model's URIs names.
[[nodiscard]] std::filesystem::path find_uri_file(const GltfModel& model, std::string_view uri, Notes& notes);
// Turns the `file` of a result of model_image() into a path.
void find_model_file(const GltfModel& model, ImageSource& image, Notes& notes);
// Every file that the model's images and buffers name.
[[nodiscard]] std::vector<std::filesystem::path> referenced_files(const GltfModel& model);

// write_gltf(), pointing at one Weft file for each of `sets`.
[[nodiscard]] std::vector<ModelFile> write_model(const GltfModel& model,
                                                 const std::vector<MaterialSource>& sets,
                                                 const std::vector<std::filesystem::path>& weft_files,
                                                 const std::filesystem::path& out,
                                                 Originals originals = Originals::keep);

}  // namespace weft
