#pragma once

#include <filesystem>
#include <vector>

#include "formats/notes.h"

namespace weft {

struct FolderContents {
  std::vector<std::vector<std::filesystem::path>> images;  // One list for each folder that has any.
  std::vector<std::filesystem::path> models;
  std::vector<std::filesystem::path> others;  // Files that are neither.
};

[[nodiscard]] bool is_plain_preview(const std::filesystem::path& file);
// Such as one that an archive or a download site adds.
[[nodiscard]] bool is_clutter_folder(const std::filesystem::path& folder);
[[nodiscard]] bool has_unsupported_image_extension(const std::filesystem::path& file);
void note_unsupported_image(const std::filesystem::path& file, Notes& notes);

// Looks into subfolders only where a folder holds no images but previews, as archives often unpack.
[[nodiscard]] FolderContents scan_folder(const std::filesystem::path& folder, Notes& notes);

}  // namespace weft
