// Materials from the files of other programs, as docs/material-files.md describes them.
#pragma once

#include "import/image_probe.h"
#include "import/source.h"

namespace weft {

// A Wavefront .mtl or a MaterialX .mtlx, by its name.
[[nodiscard]] bool is_material_library(const std::filesystem::path& file);
// Minecraft's, by its name.
[[nodiscard]] bool is_texture_set(const std::filesystem::path& file);
[[nodiscard]] std::string texture_set_name(const std::filesystem::path& file);

// Those that have textures, with their headers read. A fault in one of them sets its error. Throws
// std::runtime_error if the file as a whole cannot be read.
[[nodiscard]] std::vector<MaterialSource> read_material_file(const std::filesystem::path& file,
                                                             const ImageProbe& probe, Notes& notes);

}  // namespace weft
