#pragma once

#include <cstddef>
#include <filesystem>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "platform/staging.h"

namespace weft {

// How to know an earlier output of one kind, which a new one may replace, from someone else's file.
struct OutputKind {
  // Gets the first `start_bytes` of the file. Null lets any file be replaced.
  bool (*is_ours)(std::string_view start) = nullptr;
  size_t start_bytes = 1024;
};

// Whether an earlier output of this kind is at `path`.
[[nodiscard]] bool holds_output(const std::filesystem::path& path, const OutputKind& kind);
// Throws std::runtime_error if a file is at `path` that is neither of this kind nor blank.
void refuse_foreign_file(const std::filesystem::path& path, const OutputKind& kind);

// Which existing files an output may take the place of. An input is never one.
enum class Replace { ours, any };

// A command's output files. Each is written beside its place under a temporary name, and takes that place
// only in commit(), so a failure or a kill leaves the old files whole. What a killed command left in the same
// folders is removed. A symbolic link at an output stays, and its target is written.
// Errors are std::runtime_error and name the file.
class Outputs {
 public:
  // `inputs` are the files that the command reads.
  explicit Outputs(const std::vector<std::filesystem::path>& inputs, Replace replace = Replace::ours);
  // Removes whatever was staged and not committed.
  ~Outputs();
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  // Throws if stage() would fail for a reason that is already known, so long work can stop early.
  void check(const std::filesystem::path& path, const OutputKind& kind);
  // Creates missing folders.
  void stage(const std::filesystem::path& path, std::span<const std::byte> bytes, const OutputKind& kind);
  // Both end what was staged. More can be staged afterwards.
  void commit();
  void discard();

  // For a thread that is about to end the process. Removes what every Outputs has staged, and makes the
  // threads that use them wait for good.
  static void abandon_all();

 private:
  struct Staged {
    std::filesystem::path temporary;
    std::filesystem::path place;
    std::filesystem::path name;  // As the user knows it.
  };

  // Returns the place of the file, with no links, in a folder that exists and can be written to.
  std::filesystem::path prepare(const std::filesystem::path& path, const OutputKind& kind);
  void create_folders(const std::filesystem::path& folder);
  void remove_unfinished();

  std::set<std::pair<uint64_t, uint64_t>> inputs_;  // Devices and inodes.
  Replace replace_;
  Staging staging_;
  std::vector<Staged> staged_;
  std::set<std::filesystem::path> staged_places_;
  std::set<std::filesystem::path> prepared_folders_;
  std::vector<std::filesystem::path> created_folders_;
};

}  // namespace weft
