#include "pipeline/decompress/standard_model.h"

#include <fmt/core.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <set>

#include "formats/image/image_writer.h"
#include "import/gltf/model.h"
#include "material/roles.h"
#include "pipeline/decompress/image_decoder.h"
#include "pipeline/decompress/slot_texels.h"
#include "pipeline/interrupted.h"
#include "pipeline/output_kinds.h"
#include "platform/folders.h"

namespace weft {

namespace fs = std::filesystem;

namespace {

class StandardModel {
 public:
  explicit StandardModel(const DecompressRequest& request)
      : request_(request),
        model_(read_model(request.file, repeated_)),
        materials_(read_gltf_materials(model_, known_slot_names(), repeated_)) {
    // A stripped model's textures have no images, and find_slots() would pass them over.
    for (GltfMaterial& material : materials_) {
      for (GltfTexture& texture : material.textures) texture.image = 0;
    }
  }

  Decompressed write() {
    std::set<fs::path> inputs{request_.file};
    const UriResolver resolve = [&](std::string_view uri) {
      return *inputs.insert(find_uri_file(model_, uri, repeated_)).first;
    };
    const GltfExtension extension = read_weft_extension(model_, resolve);
    const fs::path out = request_.folder / request_.file.filename();
    Outputs({request_.file}, request_.replace).check(out, kStandardModelOutput);
    for (size_t file = 0; file < extension.files.size(); ++file) add_images(extension, file);
    const std::vector<ModelFile> files = write_standard_gltf(model_, std::move(images_), resolve, out);

    Decompressed result{{}, {}, {inputs.begin(), inputs.end()}};
    Outputs outputs(result.inputs, request_.replace);
    for (const ModelFile& file : files) {
      outputs.stage(file.path, file.bytes,
                    file.path == out                   ? kStandardModelOutput
                    : extension_of(file.path) == "png" ? kImageOutput
                                                       : kModelBufferOutput);
      result.files.push_back(file.path);
    }
    outputs.commit();
    return result;
  }

 private:
  struct WantedImage {
    ImageRecipe recipe;
    std::vector<std::string> slots;
  };

  static void want(std::vector<WantedImage>& wanted, const ImageRecipe& recipe, const std::string& slot) {
    for (WantedImage& image : wanted) {
      const std::optional<ImageRecipe> both = merged_recipe(image.recipe, recipe);
      if (!both) continue;
      image.recipe = *both;
      return image.slots.push_back(slot);
    }
    wanted.push_back({recipe, {slot}});
  }

  void want_set(std::vector<WantedImage>& wanted, const GltfExtension::Set& set, const WeftFile& file,
                const fs::path& path) {
    const std::vector<TextureSlot> slots = find_slots(materials_[set.material], repeated_);
    for (const std::string& name : set.textures) {
      const auto slot = std::ranges::find(slots, name, &TextureSlot::name);
      if (slot == slots.end()) {
        refuse(request_.file.string(),
               fmt::format("materials[{}] has no {}; write the model again with --gltf", set.material,
                           printable_name(name)));
      }
      const ImageRecipe recipe = find_recipe(file, *slot, set.maps);
      if (!first_map(recipe)) {
        refuse(path.string(),
               fmt::format("has no map for {}; write the model again with --gltf", slot->texture.where));
      }
      want(wanted, recipe, slot->texture.pointer);
    }
  }

  std::string unique_image_name(std::string_view map_name) {
    const std::string stem = safe_file_name(map_name);
    std::string name = stem;
    for (int copy = 2; !names_.insert(lower_case(name)).second; ++copy)
      name = fmt::format("{}_{}", stem, copy);
    return name;
  }

  void add_images(const GltfExtension& extension, size_t index) {
    if (request_.interrupted()) throw Interrupted();
    const fs::path& path = extension.files[index];
    const WeftFile file(path);
    std::vector<WantedImage> wanted;
    for (const GltfExtension::Set& set : extension.sets) {
      if (set.file == index) want_set(wanted, set, file, path);
    }
    const int mip = std::min(request_.mip.value_or(0), file.model().mip_count() - 1);
    require_decoding_memory(file.model(), mip, OutputFormat::png, path);
    const std::vector<Image> maps = ImageDecoder(file, request_.device).images(mip, false);
    const size_t first = images_.size();
    for (WantedImage& image : wanted)
      images_.push_back(
          {unique_image_name(file.model().maps[*first_map(image.recipe)].name), {}, std::move(image.slots)});
    tbb::parallel_for(size_t{0}, wanted.size(), [&](size_t i) {
      images_[first + i].png = encode_png(follow_recipe(wanted[i].recipe, maps));
    });
  }

  const DecompressRequest& request_;
  Notes repeated_;  // They were told when the model was compressed.
  GltfModel model_;
  std::vector<GltfMaterial> materials_;
  std::vector<SlotImage> images_;
  std::set<std::string> names_;  // In lower case.
};

}  // namespace

Decompressed decompress_model(const DecompressRequest& request) { return StandardModel(request).write(); }

std::vector<fs::path> weft_files_of(const fs::path& model) {
  Notes repeated;
  const GltfModel read = read_model(model, repeated);
  return read_weft_extension(read, [&](std::string_view uri) { return find_uri_file(read, uri, repeated); })
      .files;
}

}  // namespace weft
