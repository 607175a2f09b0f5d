// Where a model's meshes lie on each of its sets of textures.
#pragma once

#include <map>
#include <optional>

#include "formats/gltf/meshes.h"
#include "import/source.h"

namespace weft {

struct GltfModel;

struct Mapping {
  // By how they wrap. Each list is sorted and has no triangle twice, so it ignores the meshes' order.
  std::map<std::array<GltfWrap, 2>, std::vector<UvTriangle>> triangles;
};

// Not for several threads at once.
class MappingReader {
 public:
  // The model has been through find_texture_sets(), and must outlive this.
  explicit MappingReader(const GltfModel& model) : model_(model) {}

  // Makes `material`, which is that set, discard its unmapped texels. If the geometry leaves any doubt about
  // which those are, it warns and gives the material no mapping, so that all are kept.
  void discard_unmapped(size_t set, MaterialSource& material, Notes& notes);

 private:
  [[nodiscard]] Mapping read(size_t set);
  [[nodiscard]] std::vector<std::byte> read_part(ImageSource part);

  const GltfModel& model_;
  std::optional<GltfMeshes> meshes_;
  Notes searches_;  // For the buffers' files, since the last set.
};

}  // namespace weft
