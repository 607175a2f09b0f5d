#pragma once

#include "pipeline/batch/plan/tree_rules.h"

namespace weft::batch {

// What an earlier run built from a path in the tree, or from something in it.
struct EarlierBuild {
  std::filesystem::path output;  // One of the files.
  uint64_t source_inode = 0;     // Of that path at the time, or 0 if it is not known.
};
using EarlierOutput = std::function<std::optional<EarlierBuild>(const std::filesystem::path& source)>;

struct TreeFolder {
  std::filesystem::path path;  // From the tree's top, for which it is empty.
  std::filesystem::path real;  // Absolute, and without links.
  // Names, in order. The images include those of formats that Weft cannot read.
  std::vector<std::filesystem::path> images{};
  std::vector<std::filesystem::path> documents{};  // Models, libraries, and JSON files of any kind.
  std::string error{};                             // Why it could not be listed.
  std::vector<UnusedImage> passed_over{};  // Images and excluded folders, by their paths from this one.
};

// Every folder of the tree that is not excluded, hidden or one of `skipped`, each once however many links
// lead to it. What may be a folder that is offline is one with an error. Gives `rules` each weft.json on the
// way.
[[nodiscard]] std::vector<TreeFolder> walk_tree(const std::filesystem::path& root,
                                                const std::vector<std::filesystem::path>& skipped,
                                                const EarlierOutput& earlier_output, TreeRules& rules,
                                                Notes& notes);

}  // namespace weft::batch
