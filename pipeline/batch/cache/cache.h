// Finished materials by their keys, in a folder that any number of processes and machines can share.
// Entries never change, and appear by a rename, so nothing is ever locked.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "pipeline/batch/cache/digest.h"
#include "pipeline/json_report.h"

namespace weft::batch {

struct Entry {
  // A few of compress's figures, its "missed_targets", and the "notes" of loading and training. The whole
  // "report" and the "review" are JSON as text, since a large tree has no time to parse them on every run.
  Report facts = Report::object();
  std::vector<std::byte> file;
  std::vector<std::byte> picture{};  // For the index.
};

// The bytes of an entry's file, and back. Nothing comes back from one that is damaged or has another key.
[[nodiscard]] std::vector<std::byte> seal_entry(const Digest& key, const Entry& entry);
[[nodiscard]] std::optional<Entry> read_entry(const std::filesystem::path& file, const Digest& key);

class Cache {
 public:
  explicit Cache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  [[nodiscard]] std::filesystem::path file_of(const Digest& key) const;
  [[nodiscard]] std::filesystem::path staging() const { return folder_ / "staging"; }

  [[nodiscard]] std::optional<Entry> find(const Digest& key) const { return read_entry(file_of(key), key); }
  // Moves the entry to the back of the queue for pruning. Returns whether it is there.
  bool mark_used(const Digest& key) const;
  // Throws WriteError.
  void store(const Digest& key, const Entry& entry) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace weft::batch
