#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace weft {

using Report = nlohmann::ordered_json;

// One line. Names come from files, so bytes that are not UTF-8 are replaced.
[[nodiscard]] inline std::string report_line(const Report& report) {
  return report.dump(-1, ' ', false, Report::error_handler_t::replace) + '\n';
}

}  // namespace weft
