// A glTF file with Weft's extension, as docs/gltf.md describes it. Errors are std::runtime_error.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "formats/gltf/reader.h"

namespace weft {

struct GltfExtension {
  struct Set {
    size_t material = 0;
    size_t file = 0;
    std::vector<std::string> textures;
    std::map<std::string, std::string> maps;
  };

  std::vector<std::filesystem::path> files;
  std::vector<Set> sets;
};

struct ModelFile {
  std::filesystem::path path;
  std::vector<std::byte> bytes;
};

// Gives the file that one of a model's URIs names.
using UriResolver = std::function<std::filesystem::path(std::string_view uri)>;

// The model as it should be at `out`, a .gltf or .glb. A GLB written as .gltf gives a second file for its
// binary chunk.
[[nodiscard]] std::vector<ModelFile> write_gltf(const GltfDocument& model, const GltfExtension& extension,
                                                const UriResolver& resolve, const std::filesystem::path& out);

}  // namespace weft
