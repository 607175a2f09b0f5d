#include "gpu/cache.h"

#include <fmt/core.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include <fstream>

#include "platform/environment.h"
#include "platform/folders.h"
#include "platform/staging.h"

namespace weft::gpu {
namespace {

namespace fs = std::filesystem;

constexpr size_t kHashDigits = 32;
constexpr uintmax_t kLargestEntry = 256 << 20;

std::string hash_text(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

// An entry is its code, then this. The key is in it, so that a renamed entry is refused too.
std::string seal(const std::string& key, std::string_view code) { return hash_text(key + std::string(code)); }

}  // namespace

std::string cache_key(const Source& source, const std::vector<std::string>& settings) {
  std::string all;
  const auto add = [&](char label, std::string_view part) {
    all += fmt::format("{}{}:{}", label, part.size(), part);
  };
  add('t', source.text);
  for (const Header& header : all_headers(source)) {
    add('n', header.name);
    add('h', header.text);
  }
  for (const std::string& definition : source.definitions) add('d', definition);
  for (const std::string& setting : settings) add('s', setting);
  return hash_text(all);
}

KernelCache KernelCache::for_user() {
  if (const auto named = os::environment_variable("WEFT_KERNEL_CACHE")) return KernelCache(*named);
  const fs::path folder = user_cache_folder();
  return KernelCache(folder.empty() ? folder : folder / "kernels");
}

std::optional<std::string> KernelCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  std::error_code error;
  const uintmax_t size = fs::file_size(folder_ / key, error);
  if (error || size < kHashDigits || size > kLargestEntry) return std::nullopt;
  std::string entry(size, 0);
  if (!std::ifstream(folder_ / key, std::ios::binary).read(entry.data(), std::ssize(entry)))
    return std::nullopt;
  std::string code = entry.substr(0, size - kHashDigits);
  if (!entry.ends_with(seal(key, code))) return std::nullopt;
  return code;
}

void KernelCache::store(const std::string& key, std::string_view code) const {
  if (folder_.empty()) return;
  const std::string entry = std::string(code) + seal(key, code);
  sweep_staging(folder_);
  try {
    replace_file(folder_ / key, std::as_bytes(std::span(entry)), folder_);
  } catch (const WriteError&) {
    // The kernel is compiled again next time.
  }
}

}  // namespace weft::gpu
