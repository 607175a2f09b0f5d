#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

// Its entries in any order; none if it cannot be listed.
[[nodiscard]] std::vector<std::filesystem::path> entries_if_any(const std::filesystem::path& folder);

// Weft's folder among this user's caches, which need not exist yet. Empty if the user has no home.
[[nodiscard]] std::filesystem::path user_cache_folder();

// `name` as one path component: names come from files, and must not lead out of the output folder.
[[nodiscard]] std::string safe_file_name(std::string_view name);

}  // namespace weft
