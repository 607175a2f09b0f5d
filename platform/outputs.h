#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace weft {

// A command's output files. Each is written beside its place under a temporary name, and takes
// that place only in commit(), so a failure or a kill leaves the old files whole.
// Errors are std::runtime_error and name the file.
class Outputs {
 public:
  // `inputs` are the files that the command reads, which no output may replace.
  explicit Outputs(std::vector<std::filesystem::path> inputs);
  // Removes whatever was staged and not committed.
  ~Outputs();
  Outputs(const Outputs&) = delete;
  Outputs& operator=(const Outputs&) = delete;

  // Throws if stage() would fail for a reason that is already known, so long work can stop early.
  void check(const std::filesystem::path& path);
  // Creates missing folders.
  void stage(const std::filesystem::path& path, std::span<const std::byte> bytes);
  void commit();

 private:
  struct Staged {
    std::filesystem::path temporary;
    std::filesystem::path final;
  };

  void create_folders(const std::filesystem::path& folder);
  std::filesystem::path write_temporary(const std::filesystem::path& path, std::span<const std::byte> bytes);

  std::vector<std::filesystem::path> inputs_;
  std::vector<Staged> staged_;
  std::vector<std::filesystem::path> created_folders_;
};

// A name for a file that is not finished yet, which no other process will choose.
[[nodiscard]] std::string temporary_name();
[[nodiscard]] bool is_temporary_name(std::string_view name);

// `name` as one path component: names come from files, and must not lead out of the output folder.
[[nodiscard]] std::string safe_file_name(std::string_view name);

}  // namespace weft
