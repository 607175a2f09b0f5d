#pragma once

#include <filesystem>

#include "codegen/codegen.h"
#include "platform/outputs.h"

namespace weft {

struct CodegenRequest {
  std::filesystem::path file;
  std::string shape;  // In place of a file.
  std::filesystem::path folder;
  codegen::Options options;
  std::vector<std::string> maps;  // Names of maps, or roles. Empty means all.
  bool dump_graph = false;
  Replace replace = Replace::ours;
};

// Writes the files, all or none, and returns the report. Errors are std::runtime_error and name the file.
[[nodiscard]] std::string generate_code(const CodegenRequest& request, bool json);

}  // namespace weft
