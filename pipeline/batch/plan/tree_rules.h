#pragma once

#include <memory>
#include <mutex>
#include <set>

#include "pipeline/batch/plan/material_options.h"

namespace weft::batch {

// What a tree's weft.json files and the command line say together. Paths are relative to the tree.
class TreeRules {
 public:
  TreeRules(const OptionParser& parser, const OptionValues& command_line)
      : parser_(parser), command_line_(command_line) {}

  // Throws std::runtime_error if the file is bad.
  void read(const std::filesystem::path& file, const std::filesystem::path& folder, Notes& notes);

  // Once every file is read, any number of threads may call these four.
  [[nodiscard]] bool excludes(const std::filesystem::path& path) const;
  // For a material in `folder`, which a rule may match by any of `names`.
  [[nodiscard]] std::shared_ptr<const MaterialOptions> options_for(
      const std::filesystem::path& folder, const std::vector<std::filesystem::path>& names);
  [[nodiscard]] WarningLevels warning_levels_for(const std::filesystem::path& folder,
                                                 const std::vector<std::filesystem::path>& names) const;
  // Those of the nearest weft.json come first.
  [[nodiscard]] std::vector<NamingPattern> naming_for(const std::filesystem::path& folder) const;

  [[nodiscard]] bool sets_warning_levels() const;
  void note_unused_rules(const std::set<std::string>& used_patterns, Notes& notes) const;

 private:
  // Calls `visit(settings, length)` from the top down to `folder`. `length` is how much of a path's start
  // names the settings' own folder.
  template <class Visit>
  void for_settings_over(const std::filesystem::path& folder, Visit visit) const;

  const OptionParser& parser_;
  const OptionValues& command_line_;
  std::map<std::string, TreeSettings> settings_;  // By folder, with a final slash.
  std::mutex mutex_;
  std::set<const TreeRule*> used_;
  std::map<OptionValues, std::shared_ptr<const MaterialOptions>> parsed_;
};

}  // namespace weft::batch
