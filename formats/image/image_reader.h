// Reads an image's values, with no conversion of colour and with straight alpha. A file is known by its
// content, not its name. Errors are std::runtime_error and name the file.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/image/image_codec.h"
#include "formats/image/stored_alpha.h"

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
  std::string layer;  // The layer, part or channel of an EXR file to read, if not its main picture.
};

[[nodiscard]] bool has_image_extension(const std::filesystem::path& file);

// Reads the header, and refuses an image past the limits.
[[nodiscard]] ImageInfo probe_image(const ImageSource& source);
// The image lacks the alpha that its header counted if that turns out to be padding, or green.
[[nodiscard]] Image read_image(const ImageSource& source, AlphaUse use, Notes& notes);
[[nodiscard]] Image read_image(const ImageSource& source);

}  // namespace weft
