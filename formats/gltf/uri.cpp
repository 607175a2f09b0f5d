#include "formats/gltf/uri.h"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <span>

#include "material/roles.h"

namespace weft {
namespace {

constexpr std::string_view kBase64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr std::string_view kLetters = kBase64.substr(0, 52);
constexpr std::string_view kLettersAndDigits = kBase64.substr(0, 62);

constexpr std::array<int8_t, 256> kSextets = [] {
  std::array<int8_t, 256> sextets{};
  sextets.fill(-1);
  for (size_t i = 0; i < kBase64.size(); ++i) sextets[kBase64[i]] = static_cast<int8_t>(i);
  sextets['-'] = 62;
  sextets['_'] = 63;
  return sextets;
}();

}  // namespace

std::string uri_scheme(std::string_view uri) {
  const size_t end = uri.find_first_not_of(kLetters);
  if (end == std::string_view::npos || end < 2 || uri[end] != ':') return "";
  const std::string scheme = lower_case(uri.substr(0, end));
  // Maya's namespaces put colons in file names.
  return scheme == "data" || uri.substr(end).starts_with(":/") ? scheme : "";
}

bool names_a_file(std::string_view uri) {
  return !uri.empty() && (uri_scheme(uri).empty() || uri_scheme(uri) == "file");
}

std::string percent_decode(std::string_view uri) {
  std::string path;
  for (size_t i = 0; i < uri.size(); ++i) {
    uint8_t code = 0;
    const char* digits = uri.data() + i + 1;
    const bool escape = uri[i] == '%' && i + 2 < uri.size() &&
                        std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    path += escape ? static_cast<char>(code) : uri[i];
    if (escape) i += 2;
  }
  return path;
}

std::string percent_encode(std::string_view path) {
  std::string uri;
  for (const char c : path) {
    const bool plain = kLettersAndDigits.find(c) != std::string_view::npos ||
                       std::string_view("-._~/").find(c) != std::string_view::npos;
    uri += plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<uint8_t>(c));
  }
  return uri;
}

std::optional<std::vector<std::byte>> data_uri_bytes(std::string_view uri) {
  const size_t comma = uri.find(',');
  if (comma == std::string_view::npos) return std::nullopt;
  const std::string data = percent_decode(uri.substr(comma + 1));
  if (!lower_case(uri.substr(0, comma)).ends_with(";base64")) {
    const auto plain = std::as_bytes(std::span(data));
    return std::vector(plain.begin(), plain.end());
  }
  std::vector<std::byte> bytes;
  uint32_t bits = 0;
  int count = 0;
  for (const char c : data) {
    if (c == '=' || c == '\n' || c == '\r' || c == ' ') continue;
    const int8_t sextet = kSextets[static_cast<uint8_t>(c)];
    if (sextet < 0) return std::nullopt;
    bits = bits << 6 | static_cast<uint32_t>(sextet);
    count += 6;
    if (count >= 8) {
      count -= 8;
      bytes.push_back(static_cast<std::byte>(bits >> count));
    }
  }
  return bytes;
}

}  // namespace weft
