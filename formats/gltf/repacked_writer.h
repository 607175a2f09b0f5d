// A model without the images of some textures, and with all else that it needs in one buffer.
// Errors are std::runtime_error, or nlohmann's for a document that is not glTF.
#pragma once

#include <nlohmann/json.hpp>

#include "formats/gltf/weft_extension.h"

namespace weft {

struct RepackedModel {
  // Both return the index of what they add.
  size_t add_view(FileBytes bytes);
  size_t add_image(nlohmann::json image);
  // Lists `binary` as the first buffer, and removes the lists that are empty, as glTF demands.
  void finish();

  nlohmann::json root;
  std::vector<std::byte> binary;
};

// `slots` are JSON pointers to the references whose textures lose their images, unless something else uses
// them. Textures keep their numbers and their samplers.
[[nodiscard]] RepackedModel repack_without(const GltfDocument& model, const std::vector<std::string>& slots,
                                           const UriResolver& resolve);

// Takes it out of `extensionsUsed` and `extensionsRequired`.
void unlist_extension(nlohmann::json& root, std::string_view name);

}  // namespace weft
