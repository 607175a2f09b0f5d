// What `weft devices` prints.
#pragma once

#include <string>

namespace weft {

[[nodiscard]] std::string devices_text();
[[nodiscard]] std::string devices_json();

}  // namespace weft
