#include "import/gltf/mapping.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "formats/limits.h"
#include "import/gltf/model.h"

namespace weft {

void MappingReader::discard_unmapped(size_t set, MaterialSource& material, Notes& notes) {
  material.discard_unmapped = true;
  try {
    material.mapping = std::make_shared<const Mapping>(read(set));
  } catch (const std::runtime_error& doubt) {
    material.mapping.reset();
    notes.warn(NoteCode::no_meshes, material.name,
               fmt::format("--discard-unmapped keeps every texel: {}", doubt.what()));
  }
  notes.consulted.merge(std::exchange(searches_, {}).consulted);
}

Mapping MappingReader::read(size_t set) {
  if (!meshes_) meshes_.emplace(model_, [this](const ImageSource& part) { return read_part(part); });
  Mapping mapping;
  for (const SetBinding& binding : model_.bindings) {
    if (binding.set != set) continue;
    for (const GltfTexture& texture : binding.samplings)
      meshes_->add_triangles(binding.material, texture, mapping.triangles[texture.wrap]);
  }
  std::erase_if(mapping.triangles, [](const auto& entry) { return entry.second.empty(); });
  if (mapping.triangles.empty()) refuse(model_.file.string(), "no mesh is drawn with these textures");
  // Foliage draws the same few cards thousands of times.
  for (auto& [wrap, triangles] : mapping.triangles) {
    std::sort(triangles.begin(), triangles.end());
    triangles.erase(std::unique(triangles.begin(), triangles.end()), triangles.end());
    triangles.shrink_to_fit();
  }
  return mapping;
}

std::vector<std::byte> MappingReader::read_part(ImageSource part) {
  find_model_file(model_, part, searches_);
  searches_.consult(part.file);
  const ByteRange range = part.range.value_or(ByteRange{});
  if (range.offset + range.size > checked_file_size(part.file, kMaxModelBytes))
    refuse(part.file.string(), "ends too soon; copy or export it again");
  return read_file_range(part.file, range);
}

}  // namespace weft
