#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace weft {

enum class OutputFormat { png, exr };

struct DecompressRequest {
  std::filesystem::path file;
  std::filesystem::path folder;
  std::optional<int> mip = 0;          // Nothing means all.
  std::optional<OutputFormat> format;  // By default EXR for a map whose source was float, else PNG.
  std::function<bool()> interrupted = [] { return false; };
};

struct Decompressed {
  std::vector<std::filesystem::path> files;
  std::vector<std::string> warnings;
};

// Writes all of the images or none. Errors are std::runtime_error.
[[nodiscard]] Decompressed decompress(const DecompressRequest& request);

[[nodiscard]] std::string decompressed_json(const Decompressed& result);

}  // namespace weft
