// Which of an EXR file's parts and named channels make up the image.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

struct ExrPart {
  std::string name;  // Empty if it is the only one.
  std::vector<std::string> channels;
};

struct ExrChoice {
  int part = 0;
  std::vector<std::string> channels;  // Grey or RGB, then perhaps alpha. An empty name is a channel of zeros.
  std::string ignored;                // For ImageInfo.
};

// `wanted` names a layer, a part or a channel, in full or by its end. If it is empty, the file's main
// picture is chosen. Errors are std::runtime_error.
[[nodiscard]] ExrChoice choose_exr_channels(std::span<const ExrPart> parts, std::string_view wanted);

}  // namespace weft
