#include "import/names/name_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "import/names/readings.h"
#include "material/roles.h"

namespace weft {
namespace {

using Roles = std::array<Role, 4>;
using Files = std::vector<NamedFile>;
using FilesByKey = std::map<std::string, Files>;

bool is_color_map(const NamedFile& file) {
  return file.reading && file.reading->word.roles[0] == Role::color;
}

bool is_named_color_map(const NamedFile& file) {
  return is_color_map(file) && file.reading->basis != NameReading::Basis::no_word;
}

// "Wall_Coat_Roughness" is more data for Wall: neither its roughness nor another material's.
void demote_extra_layers(Files& files) {
  constexpr std::string_view kLayers[] = {
      "bent",       "coat",  "clearcoat",  "sheen",       "fuzz",         "subsurface", "sss",   "scatter",
      "scattering", "world", "worldspace", "objectspace", "transmission", "rough",      "normal"};
  std::map<std::string, size_t> sizes;
  std::set<std::string> colored;
  for (const NamedFile& file : files) {
    if (file.reading) ++sizes[file.reading->material.key];
    if (!file.reading || is_color_map(file))
      colored.insert(file.reading ? file.reading->material.key : file.name.whole.key);
  }
  for (NamedFile& file : files) {
    if (!file.reading || file.reading->basis == NameReading::Basis::pattern) continue;
    const std::string key = file.reading->material.key;
    for (const std::string_view layer : kLayers) {
      // These layers have no colour, so Stone_Rough_Color is of another stone.
      if (!key.ends_with(layer) ||
          ((layer == "rough" || layer == "normal" || layer == "world") && colored.contains(key)))
        continue;
      const auto parent = sizes.find(key.substr(0, key.size() - layer.size()));
      if (parent == sizes.end() || parent->second <= sizes[key]) continue;
      file.reading.reset();
      file.name.data_of = parent->first;
    }
  }
}

void read_as_color(NamedFile& file, std::string_view reason) {
  NameReading& reading = file.reading.emplace();
  reading.material = file.name.literal;
  reading.word.roles = whole_image_roles(Role::color);
  reading.word.doubt = reason;
  reading.basis = NameReading::Basis::no_word;
}

// Finds a place for each image whose name has no role.
class RolelessPlacer {
 public:
  RolelessPlacer(FilesByKey& materials, const std::string& default_name, bool hand_picked, Notes& notes)
      : materials_(materials),
        folder_key_(parse_map_name(default_name).literal.key),
        hand_picked_(hand_picked),
        notes_(notes) {
    for (const auto& [key, files] : materials) {
      if (std::ranges::any_of(files, is_named_color_map)) colored_.insert(key);
    }
  }

  // Returns the files that belong to no material.
  Files place(Files files) {
    const bool only_previews = materials_.empty() && std::ranges::all_of(files, [](const NamedFile& file) {
                                 return file.name.plain_preview;
                               });
    // Of wall.png and wall_texture.png, the first has the better claim to be Wall's colour.
    std::stable_partition(files.begin(), files.end(),
                          [&](const NamedFile& file) { return materials_.contains(file.name.literal.key); });
    Files strays;
    for (NamedFile& file : files) {
      if (Files* material = namesake_of(file)) {
        add_namesake(std::move(file), *material);
      } else if (!only_previews && is_a_preview(file)) {
        notes_.skip(file.file, "a preview");
      } else {
        Files* owner = owner_of_data(file);
        (owner != nullptr ? *owner : strays).push_back(std::move(file));
      }
    }
    return strays;
  }

 private:
  Files* material_at(const std::string& key) {
    const auto found = materials_.find(key);
    return found != materials_.end() ? &found->second : nullptr;
  }

  Files* namesake_of(const NamedFile& file) {
    if (Files* material = material_at(file.name.literal.key)) return material;
    Files* material = material_at(file.name.whole.key);
    if (material == nullptr && file.name.literal.key == folder_key_) material = material_at("");
    const auto is_other_color = [&](const NamedFile& map) {
      return is_color_map(map) && map.name.literal.key != file.name.literal.key;
    };
    const bool is_taken = material != nullptr && file.name.literal.key != folder_key_ &&
                          std::ranges::any_of(*material, is_other_color);
    return is_taken ? nullptr : material;
  }

  void add_namesake(NamedFile file, Files& material) {
    // Libraries put a resolution in the names of their maps, and none in that of the preview.
    const bool is_library =
        file.name.resolution.empty() &&
        std::ranges::all_of(material, [](const NamedFile& map) { return !map.name.resolution.empty(); });
    const auto color = std::ranges::find_if(material, is_named_color_map);
    if (is_library) {
      notes_.skip(file.file, "a preview");
    } else if (color != material.end()) {
      notes_.skip(
          file.file,
          fmt::format("taken for a preview, since {} is its material's colour map; rename it if it is not",
                      color->file.filename().string()),
          Note::Kind::warning, NoteCode::unused_image);
    } else {
      read_as_color(file, "it is named as the material is, which has no other colour map");
      material.push_back(std::move(file));
    }
  }

  // A ball or a cube is a preview only beside the material that it may show.
  [[nodiscard]] bool is_a_preview(const NamedFile& file) const {
    const MapName& name = file.name;
    if (name.plain_preview || !name.preview) return name.plain_preview;
    const std::string letters = name.whole.key.substr(0, name.whole.key.find_first_of("0123456789"));
    constexpr std::string_view kAlone[] = {"sphere", "cube", "flat", "render", "popup", "material"};
    if (std::ranges::count(kAlone, letters) > 0) return !materials_.empty();
    for (size_t length = name.whole.key.size(); length > 0; --length) {
      if (colored_.contains(name.whole.key.substr(0, length))) return true;
    }
    return false;
  }

  Files* owner_of_data(const NamedFile& file) {
    if (Files* material = file.name.data_of ? material_at(*file.name.data_of) : nullptr) return material;
    if (!hand_picked_) return nullptr;
    // The material whose name starts this file's, or else the only one.
    for (size_t length = file.name.whole.key.size(); length > 0; --length) {
      if (Files* material = material_at(file.name.whole.key.substr(0, length))) return material;
    }
    return materials_.size() == 1 ? &materials_.begin()->second : nullptr;
  }

  FilesByKey& materials_;
  std::string folder_key_;
  bool hand_picked_;
  Notes& notes_;
  std::set<std::string> colored_;  // The materials with a map that is named as their colour.
};

// An exporter adds a role to a name that may already end in a word for one, and people then tidy some of the
// files. So Plate_Color alone, and Plate_Metal_Normal with no colour, are one material.
void join_renamed_halves(FilesByKey& materials, Notes& notes) {
  for (auto& entry : materials) {
    Files& half = entry.second;
    if (std::ranges::any_of(half, is_color_map)) continue;
    const std::string name = half.front().reading->material.text;
    const MapName shorter = parse_map_name(name);
    if (shorter.readings.empty() || shorter.readings.front().weak || !shorter.readings.front().word.everyday)
      continue;
    if (shorter.word_of(shorter.readings.front()).size() < 4) continue;
    const auto other = materials.find(shorter.readings.front().material.key);
    if (other == materials.end() || other->second.size() != 1 || !is_named_color_map(other->second.front()))
      continue;
    notes.guess(
        NoteCode::assumed_material, other->second.front().file.string(),
        fmt::format("assumed to be the colour of the maps named {}, which have none; rename it if it is not",
                    name));
    std::ranges::move(half, std::back_inserter(other->second));
    half.clear();
  }
  std::erase_if(materials, [](const auto& entry) { return entry.second.empty(); });
}

// Whether two files give one role, and differ in `property`.
template <class Property>
bool role_repeats(const Files& files, Property property) {
  std::map<Roles, std::set<std::string>> seen;
  return std::any_of(files.begin(), files.end(), [&](const NamedFile& file) {
    if (!file.reading) return false;
    std::set<std::string>& values = seen[file.reading->word.roles];
    values.insert(property(file));
    return values.size() > 1;
  });
}

void merge_if_roles_differ(FilesByKey& materials, Notes& notes) {
  if (materials.size() < 2) return;
  Files all;
  for (const auto& entry : materials) all.insert(all.end(), entry.second.begin(), entry.second.end());
  if (role_repeats(all, [](const NamedFile& file) { return file.reading->material.key; })) return;
  notes.decide(all.front().file.string(),
               "makes one material with the other files, since no role occurs twice");
  materials.erase(std::next(materials.begin()), materials.end());
  materials.begin()->second = std::move(all);
}

bool has_udim_tiles(const Files& files) {
  std::set<int> tiles;
  for (const NamedFile& file : files) {
    if (file.name.tile == 1001 || (file.name.tile_certain && file.reading)) return true;
    if (file.name.tile != 0) tiles.insert(file.name.tile);
  }
  return tiles.size() > 1;
}

// One material for each UDIM tile, and for each resolution if the maps come in several.
void split_into_groups(const std::string& name, Files files, std::vector<FileGroup>& groups) {
  const bool tiled = has_udim_tiles(files);
  const auto resolution_of = [&](const NamedFile& file) {
    return !tiled && file.name.tile != 0 ? std::to_string(file.name.tile) : file.name.resolution;
  };
  const bool several_sizes = !tiled && role_repeats(files, resolution_of);
  std::map<std::string, FileGroup> by_ending;
  for (NamedFile& file : files) {
    const int tile = tiled ? file.name.tile : 0;
    std::string ending = tile != 0 ? fmt::format(".{}", tile) : "";
    if (several_sizes && !resolution_of(file).empty()) ending = "_" + resolution_of(file);
    FileGroup& group = by_ending[ending];
    group.name = name + ending;
    group.tile = tile;
    group.files.push_back(std::move(file));
  }
  for (auto& entry : by_ending) groups.push_back(std::move(entry.second));
}

// Each is a material with the files that differ from it only in format or mip.
void add_own_materials(Files files, std::vector<FileGroup>& groups) {
  std::set<std::string> tiled;
  for (const NamedFile& file : files) {
    if (file.name.tile == 1001) tiled.insert(file.name.literal.key);
  }
  std::map<std::string, FileGroup> by_stem;
  for (NamedFile& file : files) {
    if (!file.name.data_of) read_as_color(file, "its name gives no role");
    FileGroup& group = by_stem[name_without_mip(file.name.stem)];
    if (group.files.empty() || file.name.mip < group.files.back().name.mip) {
      group.tile = tiled.contains(file.name.literal.key) ? file.name.tile : 0;
      group.name =
          group.tile != 0 ? fmt::format("{}.{}", file.name.literal.text, group.tile) : file.name.stem;
    }
    group.files.push_back(std::move(file));
  }
  for (auto& entry : by_stem) groups.push_back(std::move(entry.second));
}

}  // namespace

std::vector<FileGroup> group_by_name(const std::vector<std::filesystem::path>& files,
                                     const std::string& default_name, bool hand_picked, Notes& notes,
                                     const NameHints& hints) {
  Files named;
  for (const std::filesystem::path& file : files)
    named.push_back({file, parse_map_name(file.stem().string()), {}});
  choose_readings(named, hints);
  demote_extra_layers(named);

  FilesByKey materials;
  Files roleless;
  for (NamedFile& file : named)
    (file.reading ? materials[file.reading->material.key] : roleless).push_back(std::move(file));
  if (hand_picked) merge_if_roles_differ(materials, notes);
  Files strays = RolelessPlacer(materials, default_name, hand_picked, notes).place(std::move(roleless));
  join_renamed_halves(materials, notes);

  std::vector<FileGroup> groups;
  for (auto& entry : materials) {
    const std::string name = entry.second.front().reading->material.text;
    split_into_groups(name.empty() ? default_name : name, std::move(entry.second), groups);
  }
  const auto is_another = [&](const NamedFile& file) {
    return file.name.whole.key != strays.front().name.whole.key;
  };
  if (hand_picked && std::ranges::any_of(strays, is_another)) {
    split_into_groups(default_name, std::move(strays), groups);
  } else {
    add_own_materials(std::move(strays), groups);
  }
  return groups;
}

}  // namespace weft
