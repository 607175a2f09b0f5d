// Where a glTF model's meshes lie on its textures. Errors are std::runtime_error.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "formats/gltf/accessors.h"
#include "formats/gltf/materials.h"

namespace weft {

// Three corners' U and V, before any wrapping. A line or a point repeats a corner.
using UvTriangle = std::array<std::array<float, 2>, 3>;

// Every mesh counts, whether or not a scene shows it.
class GltfMeshes {
 public:
  // The model must outlive this.
  GltfMeshes(const GltfDocument& model, ModelFileReader read);

  // Adds all that is drawn with this texture of that material, in any variant. Throws if there may be more
  // than it can read, or if the coordinates can change.
  void add_triangles(size_t material, const GltfTexture& texture, std::vector<UvTriangle>& triangles) const;

 private:
  void add_user(const JsonValue& primitive, const JsonValue& material_index);
  void add_primitive(const JsonValue& primitive, const GltfPlacement& place,
                     std::vector<UvTriangle>& triangles) const;

  const GltfDocument& model_;
  ModelFileReader read_;
  std::map<size_t, std::vector<JsonValue>> primitives_;  // By material.
};

}  // namespace weft
