#include "pipeline/batch/cache/sealed_file.h"

#include "formats/limits.h"
#include "pipeline/batch/cache/digest.h"
#include "platform/files.h"

namespace weft::batch {

namespace fs = std::filesystem;

namespace {

// After the digest come the length of the facts, the facts and the payload.
constexpr size_t kFactsOffset = kDigestLength + 4;

}  // namespace

std::vector<std::byte> seal(const Report& facts, FileBytes payload) {
  std::vector<uint8_t> encoded = Report::to_cbor(facts);
  std::vector<std::byte> bytes(kFactsOffset + encoded.size() + payload.size());
  for (size_t i = 0; i < 4; ++i) bytes[kDigestLength + i] = static_cast<std::byte>(encoded.size() >> 8 * i);
  std::ranges::copy(payload, std::ranges::copy(std::as_bytes(std::span(encoded)), &bytes[kFactsOffset]).out);
  const Digest digest = digest_of(FileBytes(bytes).subspan(kDigestLength));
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
  const FileBytes rest = FileBytes(bytes).subspan(kDigestLength);
  const size_t length = little_endian(rest.first(4));
  if (!as_text(bytes).starts_with(digest_of(rest)) || length > rest.size() - 4) return std::nullopt;
  const std::string_view encoded = as_text(bytes).substr(kFactsOffset, length);
  Report facts = Report::from_cbor(encoded.begin(), encoded.end(), true, false);
  if (facts.is_discarded()) return std::nullopt;
  bytes.erase(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(kFactsOffset + length));
  return Sealed{std::move(facts), std::move(bytes)};
}

}  // namespace weft::batch
