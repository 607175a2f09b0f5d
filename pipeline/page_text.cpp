#include "pipeline/page_text.h"

#include <fmt/format.h>

#include <cstdint>

namespace weft {

std::string page_frame(std::string_view html, std::string_view style, std::string_view script) {
  return fmt::format(fmt::runtime(html), fmt::arg("style", style), fmt::arg("script", script));
}

std::string json_element(std::string_view id, std::string_view json) {
  std::string html = fmt::format(R"(<script type="application/json" id="{}">)", id);
  html.reserve(2 * html.size() + json.size());
  for (size_t at = 0; (at = json.find('<')) != std::string_view::npos; json.remove_prefix(at + 1))
    html.append(json.substr(0, at)).append("\\u003c");
  html.append(json).append("</script>\n");
  return html;
}

std::string base64_text(std::span<const std::byte> bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    uint32_t group = 0;
    for (size_t i = 0; i < 3; ++i)
      group = group << 8 | (at + i < bytes.size() ? std::to_integer<uint32_t>(bytes[at + i]) : 0);
    for (size_t i = 0; i < 4; ++i) text += at + i <= bytes.size() ? kDigits[group >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

}  // namespace weft
