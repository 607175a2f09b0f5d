#pragma once

#include <string>

#include "formats/image/image_reader.h"

namespace weft::batch {

// XXH3's 128 bits, as hexadecimal digits.
using Digest = std::string;
inline constexpr size_t kDigestLength = 32;

[[nodiscard]] Digest digest_of(FileBytes bytes);
[[nodiscard]] Digest digest_of_text(std::string_view text);
// Of a file, or of just the part that is the image. Throws std::runtime_error, which names the file.
[[nodiscard]] Digest digest_of_file(const ImageSource& source);

[[nodiscard]] bool is_digest(std::string_view text);

}  // namespace weft::batch
