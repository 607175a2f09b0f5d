#pragma once

#include <filesystem>

#include "formats/onnx/model.h"

namespace weft {

struct OnnxFile {
  onnx::Model model;
  std::vector<std::filesystem::path> paths;  // Its own, and those of its external data.
};

// Errors are std::runtime_error and name the file.
[[nodiscard]] OnnxFile read_onnx_file(const std::filesystem::path& path);

}  // namespace weft
