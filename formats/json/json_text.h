#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string_view>

#include "formats/files.h"
#include "formats/notes.h"

namespace weft {

// Takes any Unicode encoding or Windows-1252, comments and trailing commas. Refuses a file past the limits
// on depth and size, or with a key twice in an object.
[[nodiscard]] nlohmann::json parse_json_text(FileBytes bytes, std::string_view file, Notes& notes);

// Whether the key is a comment, or meant for an editor. Such a key may be repeated.
[[nodiscard]] bool is_json_remark(std::string_view key);

}  // namespace weft
