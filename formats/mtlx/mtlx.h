// Which images a MaterialX document's materials read, and which inputs of their shaders those reach.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "formats/files.h"
#include "material/material.h"

namespace weft {

// One way by which an image reaches a material.
struct MtlxTexture {
  // What the nodes on the way make of it.
  enum class Use {
    value,     // The input's value, perhaps scaled or blended.
    inverted,  // One minus that.
    normals,
    height,
    blend,    // How much of each of two other values to take.
    control,  // Any other setting of a node.
  };

  std::string where;      // The file and line.
  std::string file_name;  // With its prefix and tokens.
  std::string input;      // The surface shader's, such as "base_color". Empty if it reaches none.
  Use use = Use::value;
  std::optional<int> channel;               // Of R, G, B and A, if only one is read.
  std::string color_space;                  // Empty if none is stated, or the node does not read colours.
  std::array<std::optional<Wrap>, 2> wrap;  // Across, then down.
  bool nearest = false;
  std::string placement;  // Equal for images that are read at the same coordinates.
};

struct MtlxMaterial {
  std::string name;
  std::vector<MtlxTexture> textures;
  std::string error;  // Its first fault, with the file and line.
};

struct MtlxFile {
  std::string name;  // For messages.
  std::vector<std::byte> bytes;
};

// Reads an included file, given its path from the first file's folder. Throws std::runtime_error.
using MtlxIncluder = std::function<MtlxFile(const std::string& path)>;

// The file's own materials, and its surface shaders that no material uses. Throws std::runtime_error, with
// the file and line, if it or a file that it includes is not MaterialX.
[[nodiscard]] std::vector<MtlxMaterial> parse_mtlx(const MtlxFile& file, const MtlxIncluder& include,
                                                   Notes& notes);

}  // namespace weft
