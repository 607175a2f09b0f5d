#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "import/input.h"
#include "platform/outputs.h"

namespace weft {

struct InspectRequest {
  std::vector<std::filesystem::path> inputs;
  InputOptions options;
  // Gets every mip of every map as float EXR, in a subfolder for each material if there are several.
  std::optional<std::filesystem::path> dump_folder;
  // If empty, the manifest goes in the result instead of a file.
  std::optional<std::filesystem::path> manifest_file;
  Replace replace = Replace::ours;
};

struct Inspection {
  std::vector<LoadedMaterial> materials;  // Each keeps only its maps' smallest mips.
  Notes notes;
  std::vector<std::filesystem::path> written;
  std::string manifest;
};

// Loads each material in turn. If any fails, throws std::runtime_error for them all and writes nothing.
[[nodiscard]] Inspection inspect(const InspectRequest& request, std::vector<std::string>& warnings);

[[nodiscard]] std::string inspection_text(const Inspection& inspection);
// One object, on one line.
[[nodiscard]] std::string inspection_json(const Inspection& inspection,
                                          const std::vector<std::string>& warnings);

}  // namespace weft
