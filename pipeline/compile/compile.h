#pragma once

#include <filesystem>
#include <map>

#include "codegen/network/network.h"
#include "platform/outputs.h"

namespace weft {

struct CompileRequest {
  std::filesystem::path file;
  std::filesystem::path folder;
  codegen::NetworkOptions options;  // An empty name is made from the file's.
  std::map<std::string, int64_t> dimensions;
  bool dump_graph = false;
  Replace replace = Replace::ours;
};

// Writes the files, all or none, and returns the report. Errors are std::runtime_error and name the file.
[[nodiscard]] std::string compile_network(const CompileRequest& request, bool json);

// The supported operators, as a paragraph of help.
[[nodiscard]] std::string operators_help();

}  // namespace weft
