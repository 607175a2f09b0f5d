#include "pipeline/batch/cache/digest.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>

#include "formats/limits.h"

namespace weft::batch {
namespace {

Digest hex_digits(XXH128_hash_t hash) { return fmt::format("{:016x}{:016x}", hash.high64, hash.low64); }

}  // namespace

Digest digest_of(FileBytes bytes) { return hex_digits(XXH3_128bits(bytes.data(), bytes.size())); }

Digest digest_of_text(std::string_view text) { return digest_of(std::as_bytes(std::span(text))); }

Digest digest_of_file(const ImageSource& source) {
  const uint64_t size =
      source.bytes ? source.bytes->size() : checked_file_size(source.file, kMaxImageFileBytes);
  const ByteRange range = source.range.value_or(ByteRange{0, size});
  if (source.bytes) return digest_of(FileBytes(*source.bytes).subspan(range.offset, range.size));
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  if (!state) throw std::bad_alloc();
  XXH3_128bits_reset(state.get());
  for (uint64_t done = 0; done < range.size; done += kMiB) {
    const std::vector<std::byte> piece =
        read_file_range(source.file, {range.offset + done, std::min(kMiB, range.size - done)});
    XXH3_128bits_update(state.get(), piece.data(), piece.size());
  }
  return hex_digits(XXH3_128bits_digest(state.get()));
}

bool is_digest(std::string_view text) {
  return text.size() == kDigestLength && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace weft::batch
