// `weft cache`. Errors are std::runtime_error.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>

namespace weft::batch {

// WEFT_CACHE, or else weft in the user's folder for caches.
[[nodiscard]] std::filesystem::path default_cache_folder();

struct CacheUsage {
  std::filesystem::path folder;
  size_t entries = 0;
  uint64_t bytes = 0;
  size_t pruned_entries = 0;
  uint64_t pruned_bytes = 0;
};

// With a limit, first removes the entries that were used longest ago, and no other kind of file.
[[nodiscard]] CacheUsage measure_cache(const std::filesystem::path& folder, std::optional<uint64_t> limit);

[[nodiscard]] std::string cache_text(const CacheUsage& usage);
[[nodiscard]] std::string cache_json(const CacheUsage& usage);

}  // namespace weft::batch
