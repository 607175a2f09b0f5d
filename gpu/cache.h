// Compiled kernels on disk. Nothing here throws for a missing, read-only or damaged cache.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gpu/source.h"

namespace weft::gpu {

// 32 hex digits that depend on all of the source, and on each of `settings`.
[[nodiscard]] std::string cache_key(const Source& source, const std::vector<std::string>& settings);

class KernelCache {
 public:
  // An empty path keeps nothing.
  explicit KernelCache(std::filesystem::path folder) : folder_(std::move(folder)) {}
  // $WEFT_KERNEL_CACHE, or weft/kernels in the user's cache folder.
  [[nodiscard]] static KernelCache for_user();

  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, std::string_view code) const;

 private:
  std::filesystem::path folder_;
};

}  // namespace weft::gpu
