// A model that --gltf wrote, as one that any viewer opens. Errors are std::runtime_error.
#pragma once

#include "pipeline/decompress/decompress.h"

namespace weft {

// Writes `request.file` under its own name in `request.folder`, with all that it needs, or nothing. Its
// images are PNG whatever the request's format, since glTF has no place for the others.
[[nodiscard]] Decompressed decompress_model(const DecompressRequest& request);

[[nodiscard]] std::vector<std::filesystem::path> weft_files_of(const std::filesystem::path& model);

}  // namespace weft
