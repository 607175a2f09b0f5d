#include "pipeline/batch/cache/cache_upkeep.h"

#include <fmt/core.h>

#include <algorithm>

#include "pipeline/batch/byte_sizes.h"
#include "pipeline/batch/cache/cache.h"
#include "pipeline/batch/cache/sealed_file.h"
#include "platform/environment.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "platform/staging.h"

namespace weft::batch {

namespace fs = std::filesystem;

namespace {

struct EntryFile {
  fs::path path;
  os::FileStamp stamp;
};

std::vector<EntryFile> list_entries(const fs::path& folder) {
  const Cache cache(folder);
  std::vector<EntryFile> entries;
  for (const fs::path& inner : list_folder(folder)) {
    for (const fs::path& file : entries_if_any(inner)) {
      const std::string name = file.stem().string();
      if (!is_digest(name) || cache.file_of(name) != file) continue;
      if (const std::optional<os::FileStamp> stamp = os::stamp_of(file)) entries.push_back({file, *stamp});
    }
  }
  return entries;
}

}  // namespace

fs::path default_cache_folder() {
  if (fs::path named = os::environment_variable("WEFT_CACHE").value_or(""); !named.empty()) return named;
  if (fs::path folder = user_cache_folder(); !folder.empty()) return folder;
  throw std::runtime_error("there is no home folder to keep the cache in; give --cache, or set WEFT_CACHE");
}

CacheUsage measure_cache(const fs::path& folder, std::optional<uint64_t> limit) {
  CacheUsage usage{folder};
  std::error_code error;
  if (!fs::exists(folder, error) && !error) return usage;
  std::vector<EntryFile> entries = list_entries(folder);
  usage.entries = entries.size();
  for (const EntryFile& entry : entries) usage.bytes += entry.stamp.size;
  if (!limit) return usage;
  sweep_staging(Cache(folder).staging());
  std::ranges::sort(entries, {}, [](const EntryFile& entry) { return entry.stamp.modified; });
  for (const EntryFile& entry : entries) {
    if (usage.bytes <= *limit) break;
    fs::remove(entry.path, error);
    if (error) refuse(entry.path.string(), "cannot remove: " + error.message());
    --usage.entries;
    usage.bytes -= entry.stamp.size;
    ++usage.pruned_entries;
    usage.pruned_bytes += entry.stamp.size;
  }
  return usage;
}

std::string cache_text(const CacheUsage& usage) {
  std::string text =
      fmt::format("{}: {} entries, {}", usage.folder.string(), usage.entries, size_text(usage.bytes));
  if (usage.pruned_entries > 0)
    text +=
        fmt::format(", after pruning {} entries, {}", usage.pruned_entries, size_text(usage.pruned_bytes));
  return text + '\n';
}

std::string cache_json(const CacheUsage& usage) {
  return report_line({{"cache", usage.folder.string()},
                      {"entries", usage.entries},
                      {"bytes", usage.bytes},
                      {"pruned_entries", usage.pruned_entries},
                      {"pruned_bytes", usage.pruned_bytes}});
}

}  // namespace weft::batch
