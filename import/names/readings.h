// Chooses among the ways to read each name in a folder.
#pragma once

#include "import/names/name_groups.h"

namespace weft {

// Sets the reading of each file that a pattern or a word gives a role.
void choose_readings(std::vector<NamedFile>& files, const NameHints& hints);

// As Unreal's textures are named, whose single letters can be trusted.
[[nodiscard]] bool is_unreal_style(const NamedFile& file);

}  // namespace weft
