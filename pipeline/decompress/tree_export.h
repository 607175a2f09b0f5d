// `decompress` of a cooked tree or of a model, as docs/decompress.md describes it.
#pragma once

#include "pipeline/decompress/decompress.h"

namespace weft {

struct ExportRequest : DecompressRequest {
  bool prune = false;
  // Told of each source's outputs, by one thread at a time.
  std::function<void(const Decompressed&)> written = [](const Decompressed&) {};
};

struct Exported {
  Decompressed all;  // Of the sources that were written.
  size_t written = 0;
  size_t up_to_date = 0;
  std::vector<std::string> errors;
  // Outputs whose sources are gone: those that stay, and those that were removed.
  std::vector<std::filesystem::path> stale;
  std::vector<std::filesystem::path> pruned;
};

// As against a single .weft file.
[[nodiscard]] bool is_tree_or_model(const std::filesystem::path& path);

// One source's failure does not stop the others. A fault in the request as a whole is thrown, as
// std::runtime_error.
[[nodiscard]] Exported export_tree_or_model(const ExportRequest& request);

[[nodiscard]] std::string exported_summary(const Exported& result);
[[nodiscard]] std::string exported_json(const Exported& result);

}  // namespace weft
