// Weft names itself in the images that it writes, so that it can tell them from an artist's.
#pragma once

#include <filesystem>
#include <string_view>

namespace weft {

inline constexpr std::string_view kSignature = "Weft neural texture compression";

// Whether `file` is a PNG, EXR or DDS file that another program wrote.
[[nodiscard]] bool is_foreign_image(const std::filesystem::path& file);

}  // namespace weft
