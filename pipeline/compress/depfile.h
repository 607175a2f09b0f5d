#pragma once

#include <filesystem>
#include <vector>

#include "import/input.h"
#include "platform/outputs.h"

namespace weft {

// What the materials of `input` were made from. `arguments` are the paths that it was resolved from.
// Folders are among them, so that a new map counts as a change, except those that hold any of `written`.
[[nodiscard]] std::vector<std::filesystem::path> dependencies_of(
    const Input& input, const std::vector<std::filesystem::path>& arguments,
    const std::vector<std::filesystem::path>& written);

// Writes a rule that both Make and Ninja read. The two have no common spelling for some characters, so a
// dependency that has one is named through a symbolic link.
void write_depfile(const std::filesystem::path& file, const std::vector<std::filesystem::path>& targets,
                   const std::vector<std::filesystem::path>& dependencies, Replace replace);

}  // namespace weft
