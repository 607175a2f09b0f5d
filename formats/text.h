// Text files as people save them. Errors are std::runtime_error.
#pragma once

#include <string>
#include <string_view>

#include "formats/files.h"

namespace weft {

// UTF-8 from any Unicode encoding or Windows-1252, without a byte-order mark. It ends at a zero character.
[[nodiscard]] std::string decode_text(FileBytes bytes, std::string_view file, Notes& notes);

// Turns CR LF, and a lone CR, into LF.
[[nodiscard]] std::string with_plain_line_ends(std::string_view text);

// Such as "wall.mtl: line 12".
[[nodiscard]] std::string place_in_file(std::string_view file, size_t line);

}  // namespace weft
