#pragma once

#include <string>
#include <string_view>

#include "formats/files.h"
#include "formats/notes.h"

namespace weft {

// A JSON file's text in UTF-8, with spaces for its comments and trailing commas so that positions
// stay as they are. Refuses a file past the limits on depth and size, or with a key twice in an object.
[[nodiscard]] std::string clean_json_text(Bytes bytes, std::string_view file, Notes& notes);

}  // namespace weft
