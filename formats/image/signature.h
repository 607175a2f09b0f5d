// Weft names itself in the images that it writes, so that it can tell them from an artist's.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>

namespace weft {

inline constexpr std::string_view kSignature = "Weft neural texture compression";

// Throws std::runtime_error if any of `files` exists and lacks the signature. Images take their sources'
// names, so the wrong folder would lose the originals.
void refuse_foreign_images(std::span<const std::filesystem::path> files);

}  // namespace weft
