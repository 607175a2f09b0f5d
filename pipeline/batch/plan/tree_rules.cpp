#include "pipeline/batch/plan/tree_rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/limits.h"

namespace weft::batch {

namespace fs = std::filesystem;

namespace {

bool any_pattern_matches(const std::vector<PathPattern>& patterns, const fs::path& path, size_t skipped) {
  return std::ranges::any_of(patterns, [&](const PathPattern& pattern) {
    return pattern.matches(path.generic_string().substr(skipped));
  });
}

bool rule_matches(const TreeRule& rule, const std::vector<fs::path>& names, size_t skipped) {
  return std::ranges::any_of(
      names, [&](const fs::path& name) { return any_pattern_matches(rule.patterns, name, skipped); });
}

}  // namespace

void TreeRules::read(const fs::path& file, const fs::path& folder, Notes& notes) {
  settings_[(folder / "").generic_string()] = parse_tree_settings(
      read_whole_file(file, kMaxManifestBytes), file.string(), parser_.known,
      [this](const OptionValues& values) { parser_.parse(values); }, notes);
}

template <class Visit>
void TreeRules::for_settings_over(const fs::path& folder, Visit visit) const {
  const std::string whole = (folder / "").generic_string();
  for (size_t length = 0;; length = whole.find('/', length) + 1) {
    if (const auto found = settings_.find(whole.substr(0, length)); found != settings_.end())
      visit(found->second, length);
    if (length == whole.size()) return;
  }
}

bool TreeRules::excludes(const fs::path& path) const {
  bool excluded = false;
  for_settings_over(path.parent_path(), [&](const TreeSettings& settings, size_t length) {
    excluded = excluded || any_pattern_matches(settings.exclusions, path, length);
  });
  return excluded;
}

std::shared_ptr<const MaterialOptions> TreeRules::options_for(const fs::path& folder,
                                                              const std::vector<fs::path>& names) {
  OptionValues values;
  std::vector<const TreeRule*> matched;
  for_settings_over(folder, [&](const TreeSettings& settings, size_t length) {
    override_options(values, settings.options, parser_.known);
    for (const TreeRule& rule : settings.rules) {
      if (!rule_matches(rule, names, length)) continue;
      override_options(values, rule.options, parser_.known);
      matched.push_back(&rule);
    }
  });
  override_options(values, command_line_, parser_.known);

  const std::lock_guard lock(mutex_);
  used_.insert(matched.begin(), matched.end());
  std::shared_ptr<const MaterialOptions>& options = parsed_[values];
  try {
    if (!options) options = std::make_shared<const MaterialOptions>(parser_.parse(values));
  } catch (const std::runtime_error& error) {
    // Each file's own options were checked as it was read.
    throw std::runtime_error(
        fmt::format("{}: the options that reach it from weft.json and the command line disagree: {}",
                    names.back().generic_string(), error.what()));
  }
  return options;
}

WarningLevels TreeRules::warning_levels_for(const fs::path& folder,
                                            const std::vector<fs::path>& names) const {
  WarningLevels levels;
  const auto take = [&](const WarningLevels& later) {
    for (const auto& [code, level] : later) levels[code] = level;
  };
  for_settings_over(folder, [&](const TreeSettings& settings, size_t length) {
    take(settings.warnings);
    for (const TreeRule& rule : settings.rules) {
      if (!rule.warnings.empty() && rule_matches(rule, names, length)) take(rule.warnings);
    }
  });
  return levels;
}

bool TreeRules::sets_warning_levels() const {
  const auto sets = [](const auto& owner) { return !owner.warnings.empty(); };
  return std::ranges::any_of(settings_, [&](const auto& file) {
    return sets(file.second) || std::ranges::any_of(file.second.rules, sets);
  });
}

std::vector<NamingPattern> TreeRules::naming_for(const fs::path& folder) const {
  std::vector<NamingPattern> patterns;
  for_settings_over(folder, [&](const TreeSettings& settings, size_t) {
    patterns.insert(patterns.begin(), settings.naming.begin(), settings.naming.end());
  });
  return patterns;
}

void TreeRules::note_unused_rules(const std::set<std::string>& used_patterns, Notes& notes) const {
  for (const auto& file : settings_) {
    for (const NamingPattern& pattern : file.second.naming) {
      if (!used_patterns.contains(pattern.where))
        notes.warn(NoteCode::idle_rule, pattern.where,
                   "names no image; it must match all of a name that no earlier pattern does");
    }
    for (const TreeRule& rule : file.second.rules) {
      // One that only sets warnings may be for files that are in no material.
      if (!used_.contains(&rule) && (rule.warnings.empty() || !rule.options.empty()))
        notes.warn(NoteCode::idle_rule, rule.where,
                   "matches no material; its patterns start at this file's folder");
    }
  }
}

}  // namespace weft::batch
