// Sorts image files into materials by their names.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/notes.h"
#include "formats/settings/naming_pattern.h"
#include "import/image_probe.h"
#include "import/names/map_name.h"

namespace weft {

struct NamedFile {
  std::filesystem::path file;
  MapName name;
  std::optional<NameReading> reading;  // Not set if the role is unknown.
};

struct FileGroup {
  std::string name;
  int tile = 0;  // UDIM, or 0.
  std::vector<NamedFile> files;
};

struct NameHints {
  std::span<const NamingPattern> patterns{};  // The first that matches a name overrides its words.
  ImageProbe probe{};
};

// Previews are left out. `default_name` is for a material whose files do not name it. Files that were
// `hand_picked` make one material whatever their names, unless a role occurs twice.
[[nodiscard]] std::vector<FileGroup> group_by_name(const std::vector<std::filesystem::path>& files,
                                                   const std::string& default_name, bool hand_picked,
                                                   Notes& notes, const NameHints& hints = {});

}  // namespace weft
