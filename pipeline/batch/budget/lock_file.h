// The sizes that a budget gave, as JSON that can be kept under version control.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "pipeline/batch/cache/digest.h"
#include "platform/outputs.h"

namespace weft::batch {

inline constexpr const char* kLockName = "weft.lock";

struct LockedSize {
  std::string file;  // For people. A material that moves keeps its size.
  Digest key;        // Of all that its size was chosen by.
  uint64_t gpu_bytes = 0;
  bool at_floor = false;  // It is the smallest file that reaches the material's floors.

  bool operator==(const LockedSize&) const = default;
};

struct Lock {
  [[nodiscard]] uint64_t total() const;
  bool operator==(const Lock&) const = default;

  uint64_t budget = 0;
  std::vector<LockedSize> materials{};
};

// Both throw std::runtime_error, which names the file. A file that is missing or empty gives nothing.
[[nodiscard]] std::optional<Lock> read_lock(const std::filesystem::path& file);
void write_lock(const std::filesystem::path& file, const Lock& lock, Replace replace);

}  // namespace weft::batch
