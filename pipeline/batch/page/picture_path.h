#pragma once

#include <filesystem>

#include "pipeline/batch/cache/digest.h"

namespace weft::batch {

inline constexpr std::string_view kPictureFolder = ".weft-batch/pictures/";

[[nodiscard]] inline std::string picture_name(const std::filesystem::path& output) {
  return digest_of_text(output.generic_string()) + ".png";
}

// Where the index's picture of the material at `output` is kept. Both are from the output's top.
[[nodiscard]] inline std::filesystem::path picture_path(const std::filesystem::path& output) {
  return std::string(kPictureFolder) + picture_name(output);
}

}  // namespace weft::batch
