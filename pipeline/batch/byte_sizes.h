#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace weft::batch {

// Such as "1.5 GiB".
[[nodiscard]] std::string size_text(uint64_t bytes);
// From such as "500", "64M", "1.5G" or "2 GiB". Every unit is a power of 1024.
[[nodiscard]] std::optional<uint64_t> parse_size(std::string_view text);

}  // namespace weft::batch
