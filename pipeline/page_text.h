// Data inside an HTML page.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace weft {

// Where a page's frame takes its data elements.
inline constexpr std::string_view kPageDataMark = "<!-- The data goes above. -->";

// `html` with its {style} and {script} filled in.
[[nodiscard]] std::string page_frame(std::string_view html, std::string_view style, std::string_view script);

// No text inside `json` can end the element.
[[nodiscard]] std::string json_element(std::string_view id, std::string_view json);

[[nodiscard]] std::string base64_text(std::span<const std::byte> bytes);

}  // namespace weft
