// All that a tree holds, found before any work.
#pragma once

#include <set>

#include "pipeline/batch/plan/item.h"
#include "pipeline/batch/plan/tree_walk.h"

namespace weft::batch {

// A folder, manifest or model whose materials are unknown.
struct BadSource {
  std::filesystem::path path;
  std::string error;
};

// A warning or guess that belongs to no one material.
struct TreeNote {
  Note note;
  WarningLevel level = WarningLevel::warn;  // As weft.json has it for the note's file.
};

struct Plan {
  // The one that is `source` or holds it, or null.
  [[nodiscard]] const BadSource* bad_source_over(const std::filesystem::path& source) const;

  std::vector<Item> items;  // In the order of their outputs.
  std::vector<BadSource> bad_sources;
  // Manifests and models with a material that fails, and the models whose place those take.
  std::set<std::filesystem::path> doubtful_sources;
  // Outputs that the tree would have if its bad and doubtful sources claimed no images.
  std::vector<std::filesystem::path> withheld;
  std::vector<std::shared_ptr<const TreeSource>> models;  // Those whose materials are all among the items.
  WarningLevels warning_levels;                           // At the top of the tree.
  std::vector<TreeNote> notes;
  // Each image that is in no material, and each folder that weft.json excludes. In order, and from the tree's
  // top.
  std::vector<UnusedImage> unused;
};

// `skipped` are folders that may lie in the tree and are no part of it. Throws std::runtime_error for a bad
// weft.json, for a tree with no materials, and if two materials would have one output.
[[nodiscard]] Plan make_plan(const std::filesystem::path& root,
                             const std::vector<std::filesystem::path>& skipped, const OptionParser& parser,
                             const OptionValues& command_line, FileIndex& index,
                             const EarlierOutput& earlier_output);

}  // namespace weft::batch
