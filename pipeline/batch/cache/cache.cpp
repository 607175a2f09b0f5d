#include "pipeline/batch/cache/cache.h"

#include <chrono>

#include "pipeline/batch/cache/sealed_file.h"
#include "platform/files.h"
#include "platform/staging.h"

namespace weft::batch {

std::vector<std::byte> seal_entry(const Digest& key, const Entry& entry) {
  std::vector<std::byte> payload = entry.file;
  payload.insert(payload.end(), entry.picture.begin(), entry.picture.end());
  return seal({{"key", key}, {"material", entry.facts}, {"picture", entry.picture.size()}}, payload);
}

std::optional<Entry> read_entry(const std::filesystem::path& file, const Digest& key) {
  std::optional<Sealed> sealed = read_sealed(file);
  if (!sealed || sealed->facts.value("key", "") != key) return std::nullopt;
  std::vector<std::byte>& file_bytes = sealed->payload;
  const size_t picture_size = std::min(sealed->facts.value("picture", size_t{0}), file_bytes.size());
  std::vector<std::byte> picture(file_bytes.end() - static_cast<ptrdiff_t>(picture_size), file_bytes.end());
  file_bytes.resize(file_bytes.size() - picture_size);
  return Entry{std::move(sealed->facts.at("material")), std::move(file_bytes), std::move(picture)};
}

std::filesystem::path Cache::file_of(const Digest& key) const {
  return folder_ / key.substr(0, 2) / (key + ".entry");
}

bool Cache::mark_used(const Digest& key) const {
  const std::optional<os::FileStamp> stamp = os::stamp_of(file_of(key));
  if (!stamp) return false;
  // Runs that follow each other closely then write nothing to the file server.
  const auto hour_ago = std::chrono::system_clock::now().time_since_epoch() - std::chrono::hours(1);
  if (std::chrono::nanoseconds(stamp->modified) < hour_ago) os::touch(file_of(key));
  return true;
}

void Cache::store(const Digest& key, const Entry& entry) const {
  replace_file(file_of(key), seal_entry(key, entry), staging());
}

}  // namespace weft::batch
