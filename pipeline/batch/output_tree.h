// The output folder, and a record of each file that Weft wrote there. Records are files of their own, so that
// shards can share the folder and a kill loses none. Paths are from the folder's top.
#pragma once

#include <set>

#include "pipeline/batch/cache/file_index.h"
#include "pipeline/batch/cache/material_key.h"
#include "pipeline/json_report.h"
#include "platform/outputs.h"

namespace weft::batch {

struct Record {
  std::filesystem::path output;
  std::filesystem::path source;
  MaterialKey key{};  // These two are for a material.
  Report facts{};
  Digest digest{};  // Of the output as it was written.
};

class OutputTree {
 public:
  OutputTree(const std::filesystem::path& folder, FileIndex& index, Replace replace);

  // Where batch keeps its own files.
  [[nodiscard]] const std::filesystem::path& state() const { return state_; }
  [[nodiscard]] std::filesystem::path staging() const { return state_ / "staging"; }

  [[nodiscard]] std::optional<Record> record_of(const std::filesystem::path& output) const;
  // Whether the output still is what was written.
  [[nodiscard]] bool is_intact(const Record& record) const;

  // Throws std::runtime_error if a material's place holds a file that has no record and is not a .weft file.
  void check_place(const std::filesystem::path& output) const;

  // Sets the record's digest. A file that already has these bytes keeps its time. Throws WriteError.
  void put(Record record, Bytes bytes) const;
  // put(), for a kind of file that someone else may have put there. Throws std::runtime_error if so.
  void put_unless_foreign(const Record& record, Bytes bytes) const;

  // In the order of their outputs.
  [[nodiscard]] std::vector<Record> records_except(const std::vector<std::filesystem::path>& outputs) const;
  // Removes the record, and its output only if that is intact. Returns whether it was.
  bool remove(const Record& record) const;

 private:
  [[nodiscard]] std::filesystem::path record_file(const std::filesystem::path& output) const;
  [[nodiscard]] std::optional<Record> read_record(const std::filesystem::path& file) const;

  std::filesystem::path folder_;
  std::filesystem::path state_;
  FileIndex& index_;
  Replace replace_;
};

}  // namespace weft::batch
