#include "formats/signature.h"

#include <algorithm>

#include "formats/files.h"

namespace weft {

bool is_foreign_image(const std::filesystem::path& file) {
  constexpr uint64_t kHeaderBytes = 1024;
  std::error_code not_a_file;
  const uint64_t size = std::filesystem::file_size(file, not_a_file);
  if (not_a_file) return false;
  const std::vector<std::byte> bytes = read_file_range(file, {0, std::min(size, kHeaderBytes)});
  const std::string_view header = as_text(bytes);
  const bool image =
      header.starts_with("\x89PNG") || header.starts_with("v/1\x01") || header.starts_with("DDS ");
  return image && header.find(kSignature) == std::string_view::npos;
}

}  // namespace weft
