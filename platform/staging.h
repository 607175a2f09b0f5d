// The one way that a file is written whole: under a temporary name, and then renamed.
#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <stdexcept>
#include <string>
#include <system_error>
#include <vector>

#include "platform/files.h"

namespace weft {

struct WriteError : std::runtime_error {
  WriteError(const std::filesystem::path& file, std::error_code cause);

  [[nodiscard]] bool read_only() const;
  [[nodiscard]] bool full() const;

  std::error_code code;
};

// Calls `write`, which makes the folders that `file` needs, and turns its std::system_error into a
// WriteError. Other commands remove the folders that they leave empty, so it calls it again if one goes
// meanwhile.
void try_writing(const std::filesystem::path& file, const std::function<void()>& write);

// Unfinished files, named .weft-*.tmp. Each folder that has some also has a locked, empty file of their stem,
// which shows that their writer is alive. Errors are std::system_error.
class Staging {
 public:
  Staging() = default;
  ~Staging() { clear(); }
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  // Writes a new file in `folder`, which must exist, and returns its path for the caller to rename.
  std::filesystem::path write(const std::filesystem::path& folder, std::span<const std::byte> bytes,
                              os::Flush flush);
  // Removes all that was not renamed.
  void clear();

 private:
  [[nodiscard]] std::filesystem::path lock_in(const std::filesystem::path& folder);

  std::map<std::filesystem::path, std::filesystem::path> lock_files_;  // By folder.
  std::list<os::FileLock> locks_;
  std::filesystem::path last_locked_;
  std::vector<std::filesystem::path> files_;
};

// Removes the unfinished files of processes that have died. A shared file system may not show another
// machine's locks, so files from elsewhere must also be a day old.
void sweep_staging(const std::filesystem::path& folder);

// Writes in the folder `staging` and then renames, so that a reader sees all of the old file or all of the
// new. Creates missing folders. Throws WriteError. By default it does not wait for the disk, which suits a
// file whose reader would notice damage.
void replace_file(const std::filesystem::path& file, std::span<const std::byte> bytes,
                  const std::filesystem::path& staging, os::Flush flush = os::Flush::later);

}  // namespace weft
