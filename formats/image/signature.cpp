#include "formats/image/signature.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "formats/files.h"

namespace weft {
namespace {

bool holds_anothers_data(const std::filesystem::path& file) {
  constexpr uint64_t kHeaderBytes = 1024;
  std::error_code not_a_file;
  const uint64_t size = std::filesystem::file_size(file, not_a_file);
  if (not_a_file || size == 0) return false;
  const std::vector<std::byte> header = read_file_range(file, {0, std::min(size, kHeaderBytes)});
  return as_text(header).find(kSignature) == std::string_view::npos;
}

}  // namespace

void refuse_foreign_images(std::span<const std::filesystem::path> files) {
  const auto foreign = std::ranges::find_if(files, holds_anothers_data);
  if (foreign == files.end()) return;
  throw std::runtime_error(fmt::format(
      "{}: Weft did not write this image, and it may be an original; choose another folder, or add --replace",
      foreign->string()));
}

}  // namespace weft
