#include "pipeline/batch/byte_sizes.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "material/roles.h"

namespace weft::batch {

std::string size_text(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} bytes", bytes);
  const int power = (std::bit_width(bytes) - 1) / 10;
  return fmt::format("{:.1f} {}iB", std::ldexp(static_cast<double>(bytes), -10 * power), " KMGTPE"[power]);
}

std::optional<uint64_t> parse_size(std::string_view text) {
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  std::string unit = lower_case(text.substr(end - text.data()));
  std::erase(unit, ' ');
  const size_t prefix = unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit[0]);
  if (prefix != std::string_view::npos) {
    number = std::ldexp(number, 10 * static_cast<int>(prefix + 1));
    unit.erase(0, unit.substr(1) == "ib" ? 2 : 1);
  }
  const bool valid = error == std::errc() && (unit.empty() || unit == "b") && number >= 0 && number < 0x1p62;
  return valid ? std::optional(static_cast<uint64_t>(number)) : std::nullopt;
}

}  // namespace weft::batch
