#pragma once

#include <filesystem>
#include <string>

namespace weft {

// What a .weft file holds. Both verify it first, and throw std::runtime_error if it is refused.
[[nodiscard]] std::string info_text(const std::filesystem::path& path);
[[nodiscard]] std::string info_json(const std::filesystem::path& path);

[[nodiscard]] std::string error_json(const std::string& message);

}  // namespace weft
