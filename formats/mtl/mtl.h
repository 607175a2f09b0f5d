// Wavefront's material library, with the PBR extension. Only the statements that name images are kept.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/files.h"
#include "material/material.h"

namespace weft {

struct MtlMap {
  std::string where;    // The file and line.
  std::string keyword;  // In lower case and without "map_", such as "kd" or "bump".
  std::string file_name;
  std::optional<Wrap> wrap;
  std::optional<int> channel;  // Of R, G, B and A.
  std::string color_space;
  std::string placement;     // Equal for maps with the same offset, scale and turbulence.
  bool environment = false;  // It is a sphere or a cube's face, and so is not on the surface.
};

struct MtlMaterial {
  std::string name;
  std::vector<MtlMap> maps;
  std::string error;          // Its first faulty statement, with the file and line.
  bool from_blender = false;  // The file's first line says so.
};

// Throws std::runtime_error if the text is no material library at all. `file` is its name in messages.
[[nodiscard]] std::vector<MtlMaterial> parse_mtl(FileBytes bytes, const std::string& file, Notes& notes);

}  // namespace weft
