#include "pipeline/compile/onnx_file.h"

#include <algorithm>

#include "codegen/graph/limits.h"
#include "formats/files.h"
#include "formats/onnx/reader.h"

namespace weft {

OnnxFile read_onnx_file(const std::filesystem::path& path) {
  const std::vector<std::byte> bytes = read_whole_file(path, onnx::kLargestFile);
  OnnxFile file{{}, {path}};
  const auto external = [&](const std::string& location, uint64_t offset, uint64_t size) {
    const std::filesystem::path data = path.parent_path() / location;
    if (std::ranges::count(file.paths, data) == 0) file.paths.push_back(data);
    const uint64_t available = checked_file_size(data, UINT64_MAX);
    if (offset > available || size > available - offset) refuse(data.string(), "it is cut short");
    return read_file_range(data, {offset, size});
  };
  try {
    file.model = onnx::read_model(bytes, codegen::kMostWeights, external);
  } catch (const std::runtime_error& error) {
    refuse(path.string(), error.what());
  }
  return file;
}

}  // namespace weft
