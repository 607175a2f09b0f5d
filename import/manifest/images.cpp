// Finds the files that a manifest names.
#include <fmt/core.h>

#include <map>
#include <set>

#include "import/file_search.h"
#include "import/gltf/model.h"
#include "import/manifest/manifest.h"
#include "material/roles.h"

namespace weft {

namespace fs = std::filesystem;

namespace {

class ImageFinder {
 public:
  ImageFinder(fs::path folder, Notes& notes) : folder_(std::move(folder)), notes_(notes) {}

  void add_materials(const MaterialSource& written, std::vector<MaterialSource>& materials) {
    std::set<int> tiles;
    for (const MapSource& source : written.maps) {
      const ImageSource& image = source.levels.front().image;
      if (!is_udim_pattern(image.file)) continue;
      for (const auto& tile : tiles_of(image)) tiles.insert(tile.first);
    }
    if (tiles.empty()) materials.push_back(find_images(written, 0));
    for (const int tile : tiles) {
      MaterialSource& material = materials.emplace_back(find_images(written, tile));
      material.name += fmt::format(".{}", tile);
      make_udim_tile(material, tile, notes_);
    }
  }

 private:
  const std::map<int, fs::path>& tiles_of(const ImageSource& image) {
    std::map<int, fs::path>& tiles = patterns_[image.file];
    if (tiles.empty()) {
      const fs::path pattern = with_forward_slashes(image.file.string());
      tiles = find_udim_tiles(
          files_.find(folder_, pattern.parent_path().string(), notes_) / pattern.filename(), notes_);
    }
    return tiles;
  }

  // Returns false if the image is a pattern that lacks this tile.
  bool find_image(ImageSource& image, int tile) {
    if (is_udim_pattern(image.file)) {
      const std::map<int, fs::path>& tiles = tiles_of(image);
      const auto found = tiles.find(tile);
      if (found != tiles.end()) image.file = found->second;
      return found != tiles.end();
    }
    image.file = files_.find(folder_, image.file.string(), notes_);
    if (image.model_image) {
      auto model = models_.find(image.file);
      if (model == models_.end()) model = models_.emplace(image.file, read_model(image.file, notes_)).first;
      image = model_image(model->second, *image.model_image);
      find_model_file(model->second, image, notes_);
    }
    return true;
  }

  MaterialSource find_images(MaterialSource material, int tile) {
    for (MapSource& source : material.maps) {
      std::vector<LevelSource> found;
      for (LevelSource& level : source.levels) {
        if (find_image(level.image, tile)) found.push_back(std::move(level));
      }
      source.levels = std::move(found);
      const size_t token = lower_case(source.map.name).find(lower_case(kUdimToken));
      if (token != std::string::npos) source.map.name.replace(token, kUdimToken.size(), std::to_string(tile));
    }
    std::erase_if(material.maps, [&](const MapSource& source) {
      const bool missing = source.levels.empty() || source.levels.front().mip != 0;
      if (missing)
        notes_.warn(NoteCode::missing_tile, source.entry.where, fmt::format("has no tile {}", tile));
      return missing;
    });
    return material;
  }

  fs::path folder_;
  Notes& notes_;
  FileFinder files_;
  std::map<fs::path, std::map<int, fs::path>> patterns_;
  std::map<fs::path, GltfModel> models_;
};

}  // namespace

std::vector<MaterialSource> find_manifest_images(const std::vector<MaterialSource>& materials,
                                                 const fs::path& folder, Notes& notes) {
  ImageFinder finder(folder, notes);
  std::vector<MaterialSource> found;
  for (const MaterialSource& material : materials) finder.add_materials(material, found);
  return found;
}

}  // namespace weft
