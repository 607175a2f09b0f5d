// weft.json, as docs/batch.md describes it. Errors are std::runtime_error.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "formats/files.h"
#include "formats/settings/naming_pattern.h"
#include "formats/settings/path_pattern.h"

namespace weft {

inline constexpr std::string_view kTreeSettingsName = "weft.json";

// Command-line options by their names without dashes, each with the values of its uses. A flag has the
// value "true". No value at all takes back what an earlier setting gave.
using OptionValues = std::map<std::string, std::vector<std::string>>;

struct OptionInfo {
  bool is_flag = false;
  bool repeats = false;                 // Further uses add to the first.
  bool is_list = false;                 // It takes several values, which a later setting replaces together.
  std::vector<std::string> excludes{};  // The options that it cannot be used with.
  // Whether that holds while it has this value.
  std::function<bool(const std::string&)> excludes_with = [](const std::string&) { return true; };
};

using KnownOptions = std::map<std::string, OptionInfo>;

enum class WarningLevel { ignore, warn, error };

// A code that is absent warns.
using WarningLevels = std::map<NoteCode, WarningLevel>;

struct TreeRule {
  std::string where;  // For messages.
  std::vector<PathPattern> patterns;
  OptionValues options;
  WarningLevels warnings;
};

struct TreeSettings {
  OptionValues options;
  WarningLevels warnings;
  std::vector<PathPattern> exclusions;
  std::vector<TreeRule> rules;
  std::vector<NamingPattern> naming;
};

// `check` throws std::runtime_error for values that the command line would refuse.
[[nodiscard]] TreeSettings parse_tree_settings(FileBytes bytes, const std::string& file,
                                               const KnownOptions& known,
                                               const std::function<void(const OptionValues&)>& check,
                                               Notes& notes);

// Each of `later` replaces itself and what it excludes in `values`, or is added there if it repeats.
void override_options(OptionValues& values, const OptionValues& later, const KnownOptions& known);

}  // namespace weft
