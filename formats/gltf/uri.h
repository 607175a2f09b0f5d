// The URIs of a glTF model.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weft {

// In lower case. Empty for a path, even one that starts with a drive letter.
[[nodiscard]] std::string uri_scheme(std::string_view uri);

// As against data or something on a server.
[[nodiscard]] bool names_a_file(std::string_view uri);

// Decodes once. A % that starts no escape stays as it is.
[[nodiscard]] std::string percent_decode(std::string_view uri);
[[nodiscard]] std::string percent_encode(std::string_view path);

// Nothing if it has no data, or damaged base64.
[[nodiscard]] std::optional<std::vector<std::byte>> data_uri_bytes(std::string_view uri);

}  // namespace weft
