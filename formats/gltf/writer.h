// A glTF file with Weft's extension, and the standard one that it becomes again. Errors are
// std::runtime_error.
#pragma once

#include "formats/gltf/weft_extension.h"

namespace weft {

// Whether a written model still has the images that its Weft files replace.
enum class Originals { keep, strip };

struct ModelFile {
  std::filesystem::path path;
  std::vector<std::byte> bytes;
};

// The model as it should be at `out`, a .gltf or .glb. For a .gltf, a second file has the binary chunk of a
// GLB, or the one buffer of a stripped model.
[[nodiscard]] std::vector<ModelFile> write_gltf(const GltfDocument& model, const GltfExtension& extension,
                                                const UriResolver& resolve, const std::filesystem::path& out,
                                                Originals originals = Originals::keep);

struct SlotImage {
  std::string name;  // Unique in its model, and fit to be a file's stem.
  std::vector<std::byte> png;
  std::vector<std::string> slots;  // JSON pointers to the references that are to show it.
};

inline constexpr std::string_view kStandardGenerator = "weft decompress";

// A model that has Weft's extension, without it and with these images in place of the originals. A .gltf is
// followed by its buffer, if it needs one, and by the images.
[[nodiscard]] std::vector<ModelFile> write_standard_gltf(const GltfDocument& model,
                                                         std::vector<SlotImage> images,
                                                         const UriResolver& resolve,
                                                         const std::filesystem::path& out);

}  // namespace weft
