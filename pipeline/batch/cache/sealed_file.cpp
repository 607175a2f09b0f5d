#include "pipeline/batch/cache/sealed_file.h"

#include <fmt/core.h>

#include <chrono>

#include "formats/limits.h"
#include "pipeline/batch/cache/digest.h"
#include "platform/outputs.h"

namespace weft::batch {

namespace fs = std::filesystem;

namespace {

// After the digest come the length of the facts, the facts and the payload.
constexpr size_t kFactsOffset = kDigestLength + 4;

bool means_full(std::error_code code) {
  return code == std::errc::no_space_on_device || code == std::errc::file_too_large || code.value() == EDQUOT;
}

void write_and_rename(const fs::path& file, Bytes bytes, const fs::path& staging, os::Flush flush) {
  fs::create_directories(staging);
  const fs::path temporary = staging / temporary_name();
  os::write_new_file(temporary, bytes, flush);
  std::error_code error;
  fs::create_directories(file.parent_path(), error);
  if (!error) fs::rename(temporary, file, error);
  if (!error) return;
  fs::remove(temporary);
  // Part of a tree can be another file system.
  if (error != std::errc::cross_device_link || staging == file.parent_path()) throw std::system_error(error);
  write_and_rename(file, bytes, file.parent_path(), flush);
}

}  // namespace

std::vector<std::byte> seal(const Report& facts, Bytes payload) {
  std::vector<uint8_t> encoded = Report::to_cbor(facts);
  std::vector<std::byte> bytes(kFactsOffset + encoded.size() + payload.size());
  for (size_t i = 0; i < 4; ++i) bytes[kDigestLength + i] = static_cast<std::byte>(encoded.size() >> 8 * i);
  std::ranges::copy(payload, std::ranges::copy(std::as_bytes(std::span(encoded)), &bytes[kFactsOffset]).out);
  const Digest digest = digest_of(Bytes(bytes).subspan(kDigestLength));
  std::ranges::copy(std::as_bytes(std::span(digest)), bytes.begin());
  return bytes;
}

std::optional<Sealed> read_sealed(const fs::path& file) {
  const std::optional<os::FileStamp> stamp = os::stamp_of(file);
  if (!stamp || stamp->size < kFactsOffset || stamp->size > 2 * kMaxImageFileBytes) return std::nullopt;
  std::vector<std::byte> bytes;
  try {
    bytes = read_file_range(file, {0, stamp->size});
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  const Bytes rest = Bytes(bytes).subspan(kDigestLength);
  const size_t length = little_endian(rest.first(4));
  if (!as_text(bytes).starts_with(digest_of(rest)) || length > rest.size() - 4) return std::nullopt;
  const std::string_view encoded = as_text(bytes).substr(kFactsOffset, length);
  Report facts = Report::from_cbor(encoded.begin(), encoded.end(), true, false);
  if (facts.is_discarded()) return std::nullopt;
  bytes.erase(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(kFactsOffset + length));
  return Sealed{std::move(facts), std::move(bytes)};
}

WriteError::WriteError(const fs::path& file, std::error_code cause)
    : std::runtime_error(fmt::format("{}: cannot write: {}{}", file.string(), cause.message(),
                                     means_full(cause) ? "; free some space, and run again" : "")),
      code(cause) {}

bool WriteError::read_only() const {
  return code == std::errc::read_only_file_system || code == std::errc::permission_denied ||
         code == std::errc::operation_not_permitted;
}

bool WriteError::full() const { return means_full(code); }

void replace_file(const fs::path& file, Bytes bytes, const fs::path& staging, os::Flush flush) {
  try {
    write_and_rename(file, bytes, staging, flush);
  } catch (const std::system_error& error) {
    throw WriteError(file, error.code());
  }
}

void sweep_staging(const fs::path& staging) {
  // Far longer than any write, and than any clock is wrong.
  const fs::file_time_type cutoff = fs::file_time_type::clock::now() - std::chrono::hours(24);
  for (const fs::path& file : entries_if_any(staging)) {
    std::error_code error;
    if (is_temporary_name(file.filename().string()) && fs::last_write_time(file, error) < cutoff && !error)
      fs::remove(file, error);
  }
}

std::vector<fs::path> entries_if_any(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != end(entry); entry.increment(error))
    entries.push_back(entry->path());
  return entries;
}

}  // namespace weft::batch
