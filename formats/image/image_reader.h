// Reads an image's stored values: no colour conversion, and alpha not premultiplied. A file is known
// by its content, not its name. Errors are std::runtime_error and name the file.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/image/image_codec.h"

namespace weft {

// An image file, or an image inside a model.
struct ImageSource {
  ImageSource() = default;
  explicit ImageSource(std::filesystem::path path) : file(std::move(path)) {}

  // For messages.
  [[nodiscard]] std::string label() const;

  std::filesystem::path file;
  std::shared_ptr<const std::vector<std::byte>> bytes;  // Read instead of `file`, if set.
  std::optional<ByteRange> range;                       // The part of either that is the image.
  std::filesystem::path model;                          // The model that embeds it, and its index there.
  std::optional<size_t> model_image;
};

// Gives the reader for whatever the built-in ones cannot read, or null with the reason in `error`.
// It is called only when such a file turns up.
using FallbackReader = const ImageCodec* (*)(std::string& error);

[[nodiscard]] bool has_image_extension(const std::filesystem::path& file);

// Reads the header, and refuses an image past the limits.
[[nodiscard]] ImageInfo probe_image(const ImageSource& source, FallbackReader fallback = nullptr);
[[nodiscard]] Image read_image(const ImageSource& source, FallbackReader fallback = nullptr);

}  // namespace weft
