#pragma once

#include <string>
#include <string_view>

namespace weft {

// The file name of one mip of a map, such as "Wall_Color.mip2.png". It is a single path component
// whatever the map is called. `extension` may have its dot or not.
[[nodiscard]] std::string map_file_name(std::string_view map_name, int mip, std::string_view extension);

}  // namespace weft
