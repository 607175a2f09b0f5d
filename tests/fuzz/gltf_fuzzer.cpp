#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "import/gltf/mapped_texels.h"
#include "import/gltf/model.h"

namespace {

// Whatever geometry the model holds itself is drawn on a small texture.
void draw_meshes(const weft::GltfModel& model, const weft::ModelFileReader& read) {
  try {
    const weft::GltfMeshes meshes(model, read);
    weft::Mapping mapping;
    for (const weft::SetBinding& binding : model.bindings) {
      for (const weft::GltfTexture& texture : binding.samplings)
        meshes.add_triangles(binding.material, texture, mapping.triangles[texture.wrap]);
    }
    weft::Material material;
    material.width = 19;
    material.height = 6;
    static_cast<void>(weft::mapped_texels(mapping, material));
  } catch (const std::runtime_error&) {
    // The rest of the model is still worth trying.
  }
}

std::filesystem::path missing_file(std::string_view /*uri*/) { return "a.png"; }

void write_standard_model(const weft::GltfModel& model) {
  try {
    weft::Notes notes;
    const std::vector<weft::GltfMaterial> materials = weft::read_gltf_materials(model, {}, notes);
    std::vector<weft::SlotImage> images;
    for (const weft::GltfExtension::Set& set : weft::read_weft_extension(model, missing_file).sets) {
      for (const weft::GltfTexture& texture : materials.at(set.material).textures)
        images.push_back({texture.slot, std::vector<std::byte>(3), {texture.pointer}});
    }
    static_cast<void>(weft::write_standard_gltf(model, std::move(images), missing_file, "out.glb"));
  } catch (const std::runtime_error&) {
    // Most models lack Weft's extension.
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const auto read = [&](weft::ByteRange range) {
    if (range.offset + range.size > size) std::abort();
    const weft::FileBytes bytes = std::as_bytes(std::span(data, size)).subspan(range.offset, range.size);
    return std::vector(bytes.begin(), bytes.end());
  };
  try {
    weft::Notes notes;
    weft::GltfModel model{weft::parse_gltf("fuzz.glb", size, read, notes), {}, {}};
    write_standard_model(model);
    const std::vector<weft::MaterialSource> sets = weft::find_texture_sets(
        model, [](const weft::ImageSource& image) { return image.file.empty(); }, notes);
    weft::GltfExtension extension{{"a.weft"}, {}};
    for (const weft::SetBinding& binding : model.bindings) {
      if (binding.set >= sets.size() || sets[binding.set].maps.empty()) std::abort();
      extension.sets.push_back({binding.material, 0, binding.slots, {}});
    }
    draw_meshes(model, [&](const weft::ImageSource& part) {
      if (!part.file.empty()) throw std::runtime_error("there are no other files");
      return read(part.range.value_or(weft::ByteRange{}));
    });
    // Without a binary chunk to copy, writing opens no file.
    model.binary.reset();
    for (const weft::Originals originals : {weft::Originals::keep, weft::Originals::strip})
      static_cast<void>(weft::write_gltf(model, extension, missing_file, "out.gltf", originals));
  } catch (const std::runtime_error&) {
    // A refusal is a right answer.
  }
  return 0;
}
