// The output folder, and a record of each file that Weft wrote there. Records are files of their own, so that
// shards can share the folder and a kill loses none. Paths are from the folder's top.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pipeline/batch/cache/file_index.h"
#include "pipeline/batch/cache/material_key.h"
#include "pipeline/batch/plan/tree_walk.h"
#include "pipeline/json_report.h"
#include "platform/outputs.h"

namespace weft::batch {

struct Record {
  std::filesystem::path output;
  std::filesystem::path source;  // From the tree's top.
  MaterialKey key{};             // These two are for a material.
  Report facts{};
  Digest digest{};                        // Of the output as it was written.
  std::filesystem::path tree{};           // From the output's top. Empty if that is not known.
  std::vector<uint64_t> source_inodes{};  // One for each name in `source`.
  bool recovered = false;  // Made in place of a damaged one, with just the output and its digest.
};

class OutputTree {
 public:
  OutputTree(const std::filesystem::path& folder, const std::filesystem::path& tree, FileIndex& index,
             Replace replace);

  // Where batch keeps its own files.
  [[nodiscard]] const std::filesystem::path& state() const { return state_; }
  [[nodiscard]] std::filesystem::path staging() const { return state_ / "staging"; }

  // Call this before the tree is read. A source that is then missing has gone since its record was made, and
  // is not a new one that another batch is building.
  void read_records();
  // Makes records anew for Weft's files whose own are damaged or lost, and writes them if `saves`. `expected`
  // are the tree's outputs. If there was damage, returns a warning about the folder of records.
  [[nodiscard]] std::optional<std::string> recover_records(const std::vector<std::filesystem::path>& expected,
                                                           bool saves);

  // These three answer from what those two found.
  [[nodiscard]] const Record* record_of(const std::filesystem::path& output) const;
  // In the order of their outputs.
  [[nodiscard]] std::vector<const Record*> records_except(
      const std::vector<std::filesystem::path>& outputs) const;
  // Only a file that is still there counts.
  [[nodiscard]] std::optional<EarlierBuild> built_from(const std::filesystem::path& source) const;

  [[nodiscard]] bool names_this_tree(const Record& record) const { return record.tree == tree_; }
  // The other tree that the output was built from, if that is still there. If not, this one has moved.
  [[nodiscard]] std::optional<std::filesystem::path> other_tree_of(const Record& record) const;
  // Whether the output still is what was written.
  [[nodiscard]] bool is_intact(const Record& record) const;
  // Whether it is intact, and no link has taken its place.
  [[nodiscard]] bool is_removable(const Record& record) const;
  // Whether another batch has written or removed the output since the record was read.
  [[nodiscard]] bool is_superseded(const Record& record) const;

  // Throws std::runtime_error if someone else's file is at `output`. A file of Weft's with no record passes
  // only if it has the bytes that are to go there, or if those are not known yet.
  void refuse_foreign(const std::filesystem::path& output, const std::optional<Digest>& coming) const;
  // Throws std::runtime_error if the record's output is there, and is another tree's.
  void refuse_other_trees(const Record& record) const;
  // Sets the record's digest, tree and inodes. A file that already has these bytes keeps its time. Throws
  // WriteError, and as those two do.
  void put(Record record, FileBytes bytes) const;
  // Removes the record, and its output only if that is removable. Returns whether it was.
  bool remove(const Record& record) const;

 private:
  [[nodiscard]] std::filesystem::path record_file(const Digest& name) const;
  [[nodiscard]] std::optional<Record> read_record(const Digest& name) const;
  void write_record(const Record& record) const;
  [[nodiscard]] bool holds_wefts_file(const std::filesystem::path& output) const;
  [[nodiscard]] std::vector<std::filesystem::path> outputs_of_damaged_records() const;
  void recover(const std::filesystem::path& output, bool saves);

  std::filesystem::path folder_;
  std::filesystem::path input_;
  std::filesystem::path tree_;  // The way from `folder_` to `input_`.
  std::filesystem::path state_;
  FileIndex& index_;
  Replace replace_;
  std::map<Digest, Record> records_;  // By the names of their files.
  std::multimap<std::string, const Record*> by_source_;
  std::set<Digest> damaged_;
  bool all_lost_ = false;
};

}  // namespace weft::batch
