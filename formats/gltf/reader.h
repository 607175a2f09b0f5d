// A glTF 2.0 file's container, and where its images are. Errors are std::runtime_error.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "formats/image/image_reader.h"
#include "formats/json/json.h"

namespace weft {

inline constexpr std::string_view kGltfExtension = "WEFT_compressed_textures";

struct GltfDocument {
  std::filesystem::path file;
  JsonValue root;
  // In a GLB: the binary chunk's data, and all of the chunks that follow the JSON.
  std::optional<ByteRange> binary;
  ByteRange later_chunks;
  mutable std::map<size_t, std::shared_ptr<const std::vector<std::byte>>> decoded_buffers;
};

// Gets the file's bytes only through `read`, and leaves a GLB's binary chunk unread.
[[nodiscard]] GltfDocument parse_gltf(const std::filesystem::path& file, uint64_t size,
                                      const std::function<std::vector<std::byte>(ByteRange)>& read,
                                      Notes& notes);

// Opens no file: where the image is in a file of its own or in an external buffer, its `file` is the URI
// as written.
[[nodiscard]] ImageSource model_image(const GltfDocument& model, size_t index);
// Empty if it has none.
[[nodiscard]] std::string model_image_name(const GltfDocument& model, size_t index);

// Where a buffer view's bytes are, in the same terms as model_image() gives.
[[nodiscard]] ImageSource model_view(const GltfDocument& model, const JsonValue& view);

// The URIs of the images and buffers that are in files of their own.
[[nodiscard]] std::vector<std::string> file_uris(const GltfDocument& model);

}  // namespace weft
