// Weft's own extension of glTF, as docs/gltf.md describes it. Errors are std::runtime_error.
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

// Gives the file that one of a model's URIs names.
using UriResolver = std::function<std::filesystem::path(std::string_view uri)>;

[[nodiscard]] GltfExtension read_weft_extension(const GltfDocument& model, const UriResolver& resolve);

}  // namespace weft
