#include "pipeline/batch/stale_outputs.h"

#include <fmt/core.h>

#include <optional>
#include <set>
#include <stdexcept>

namespace weft::batch {

namespace fs = std::filesystem;

namespace {

bool source_is_in_doubt(const Record& record, const Plan& plan) {
  if (record.recovered) return !plan.bad_sources.empty() || !plan.doubtful_sources.empty();
  return plan.bad_source_over(record.source) != nullptr || plan.doubtful_sources.contains(record.source);
}

}  // namespace

Notes settle_stale_outputs(const BatchRequest& request, const Plan& plan, std::vector<fs::path> expected,
                           const OutputTree& outputs, BatchResult& result) {
  Notes warnings;
  std::set<fs::path> other_trees;
  expected.insert(expected.end(), plan.withheld.begin(), plan.withheld.end());
  for (const Record* record : outputs.records_except(expected)) {
    if (source_is_in_doubt(*record, plan) || outputs.is_superseded(*record)) continue;
    const fs::path file = request.output / record->output;
    std::error_code ignored;
    const bool there = fs::exists(file, ignored);
    if (const std::optional<fs::path> other = there ? outputs.other_tree_of(*record) : std::nullopt) {
      other_trees.insert(*other);
      continue;
    }
    try {
      if (!request.prune) {
        if (there) result.stale.push_back(record->output);
      } else if (request.dry_run ? outputs.is_removable(*record) : outputs.remove(*record)) {
        result.pruned.push_back(record->output);
      } else if (there) {
        warnings.warn(NoteCode::kept_file, file.string(),
                      "is not removed, since it is no longer what Weft wrote");
      }
    } catch (const std::runtime_error& error) {
      result.errors.emplace_back(error.what());
    }
  }
  for (const fs::path& other : other_trees) {
    warnings.warn(NoteCode::other_tree, request.output.string(),
                  fmt::format("also has outputs of {}, which stay; give each tree a folder of its own",
                              other.string()));
  }
  return warnings;
}

}  // namespace weft::batch
