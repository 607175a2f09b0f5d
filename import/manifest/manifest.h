// Materials from a manifest, and a manifest from materials. Errors are std::runtime_error.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "import/source.h"

namespace weft {

// Opens no file: each image's `file` is its name as written. `file` is the manifest's name in messages.
[[nodiscard]] std::vector<MaterialSource> describe_manifest(FileBytes bytes, const std::string& file,
                                                            const std::string& default_name, Notes& notes);

// Finds the images of a described manifest that lies in `folder`. A UDIM pattern gives a material a tile.
[[nodiscard]] std::vector<MaterialSource> find_manifest_images(const std::vector<MaterialSource>& materials,
                                                               const std::filesystem::path& folder,
                                                               Notes& notes);

// Once the headers are read: checks what a manifest says about channels, and orders the maps by it.
void place_manifest_channels(MaterialSource& material);

// The text of a manifest for materials whose swizzles are settled. Paths are relative to `folder`, or
// absolute without it.
[[nodiscard]] std::string write_manifest(const std::vector<MaterialSource>& materials,
                                         const std::optional<std::filesystem::path>& folder);

}  // namespace weft
