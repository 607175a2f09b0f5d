// The options that pick maps by name or role.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "import/input_options.h"

namespace weft {

struct SelectorUse {
  std::string option;
  std::string selector;
  bool found = false;  // Whether it picked a map of any material.
};

// Whether a map has a role once it is loaded.
using RoleTest = std::function<bool(const MapSource&, Role)>;

// Gives each map, whose headers have been read, the settings that may apply to it. `test` is asked only
// where the texels decide whether a selector picks any map at all.
[[nodiscard]] std::vector<SelectorUse> select_maps(const InputOptions& options,
                                                   std::span<MaterialSource> materials, const RoleTest& test);

// `loaded` are the channels that the map turned out to have.
void apply_settings(std::span<const MapSetting> settings, std::span<const Channel> loaded, Map& map);

}  // namespace weft
