// Minecraft's NAME.texture_set.json. Errors are std::runtime_error.
#pragma once

#include <string>
#include <vector>

#include "formats/files.h"

namespace weft {

inline constexpr std::string_view kTextureSetEnding = ".texture_set.json";

struct TextureSetLayer {
  enum class Kind { color, mer, mers, normal, heightmap };

  Kind kind;
  std::string where;  // For messages.
  std::string image;  // Its name has no extension.
};

// In the order of their kinds. A layer that is one value throughout is left out.
[[nodiscard]] std::vector<TextureSetLayer> parse_texture_set(FileBytes bytes, const std::string& file,
                                                             Notes& notes);

}  // namespace weft
