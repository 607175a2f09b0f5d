#include "pipeline/map_files.h"

#include <fmt/core.h>

#include "platform/folders.h"

namespace weft {

std::string map_file_name(std::string_view map_name, int mip, std::string_view extension) {
  if (extension.starts_with('.')) extension.remove_prefix(1);
  return fmt::format("{}{}.{}", safe_file_name(map_name), mip > 0 ? fmt::format(".mip{}", mip) : "",
                     extension);
}

}  // namespace weft
