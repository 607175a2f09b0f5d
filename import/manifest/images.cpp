// The parts of reading a manifest that need its images.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "formats/manifest/manifest.h"
#include "import/gltf/model.h"
#include "material/roles.h"

namespace weft {

namespace fs = std::filesystem;

namespace {

constexpr int kManifestChannels = 16;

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
      tiles = find_udim_tiles(find_named_file(folder_, pattern.parent_path().string(), notes_) /
                              pattern.filename());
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
    image.file = find_named_file(folder_, image.file.string(), notes_);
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
      if (missing) notes_.warn(source.entry.where, fmt::format("has no tile {}", tile));
      return missing;
    });
    return material;
  }

  fs::path folder_;
  Notes& notes_;
  std::map<fs::path, std::map<int, fs::path>> patterns_;
  std::map<fs::path, GltfModel> models_;
};

int declared_channels(const MapSource& source) {
  const LevelSource& top = source.levels.front();
  return top.swizzle.empty() ? top.info.channels : static_cast<int>(top.swizzle.size());
}

// The map that has each of a set's channels.
class ChannelTable {
 public:
  [[nodiscard]] const MapSource* owner_within(int first, int count) const {
    const auto found = owners_.lower_bound(first);
    return found != owners_.end() && found->first < first + count ? found->second : nullptr;
  }

  void claim(const MapSource& source, int first) {
    for (int c = 0; c < declared_channels(source); ++c) owners_[first + c] = &source;
  }

 private:
  std::map<int, const MapSource*> owners_;
};

void claim_stated_channels(const MapSource& source, int first, ChannelTable& table) {
  const int count = declared_channels(source);
  const std::string where = source.entry.where + ".firstChannel";
  if (first + count > kManifestChannels) {
    refuse(where, fmt::format("expected at most {}, so that its {} channels end by 15, not {}",
                              kManifestChannels - count, count, first));
  }
  if (const MapSource* other = table.owner_within(first, count)) {
    refuse(where, fmt::format("expected free channels, but {} to {} overlap those of {}", first,
                              first + count - 1, other->map.name));
  }
  table.claim(source, first);
}

}  // namespace

std::vector<MaterialSource> find_manifest_images(const std::vector<MaterialSource>& materials,
                                                 const fs::path& folder, Notes& notes) {
  ImageFinder finder(folder, notes);
  std::vector<MaterialSource> found;
  for (const MaterialSource& material : materials) finder.add_materials(material, found);
  return found;
}

void place_manifest_channels(MaterialSource& material) {
  ChannelTable table;
  bool any_stated = false;
  for (const MapSource& source : material.maps) {
    if (source.entry.weight_count != 1 && source.entry.weight_count != declared_channels(source)) {
      refuse(source.entry.where + ".lossFunctionScale",
             fmt::format("expected one number, or {}: one for each channel", declared_channels(source)));
    }
    if (source.entry.first_channel) claim_stated_channels(source, *source.entry.first_channel, table);
    any_stated = any_stated || source.entry.first_channel.has_value();
  }
  if (!any_stated) return;
  for (MapSource& source : material.maps) {
    if (source.entry.first_channel) continue;
    int first = 0;
    while (table.owner_within(first, declared_channels(source)) != nullptr) ++first;
    table.claim(source, first);
    source.entry.first_channel = first;
  }
  std::sort(material.maps.begin(), material.maps.end(), [](const MapSource& a, const MapSource& b) {
    return a.entry.first_channel < b.entry.first_channel;
  });
}

}  // namespace weft
