#include "import/names/name_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "import/source.h"

namespace weft {
namespace {

using Roles = std::array<Role, 4>;
using Files = std::vector<NamedFile>;
using FilesByKey = std::map<std::string, Files>;

// For each material's key, the roles that files most likely give it.
class Votes {
 public:
  void add(const std::string& key, const Roles& roles) { roles_[key].insert(roles); }
  void add(const NameReading& reading) { add(reading.material.key, reading.word.roles); }

  // Only other roles count: many files of one role do not make a material.
  [[nodiscard]] size_t count(const std::string& key, const Roles& own = {}) const {
    const auto found = roles_.find(key);
    return found == roles_.end() ? 0 : found->second.size() - found->second.count(own);
  }
  [[nodiscard]] size_t count(const NameReading& reading) const {
    return count(reading.material.key, reading.word.roles);
  }

 private:
  std::map<std::string, std::set<Roles>> roles_;
};

// Drops the readings of a name such as "Rusty_Metal" when other files are that material's maps.
void find_bare_names(Files& files) {
  Votes votes;
  for (const NamedFile& file : files) {
    if (!file.name.readings.empty() && !file.name.readings.front().weak)
      votes.add(file.name.readings.front());
  }
  for (NamedFile& file : files) {
    std::vector<NameReading>& readings = file.name.readings;
    if (!readings.empty() && votes.count(file.name.whole.key) > votes.count(readings.front()))
      readings.clear();
  }
}

void choose_readings(Files& files) {
  find_bare_names(files);
  Votes votes;
  for (const NamedFile& file : files) {
    file.name.readings.empty() ? votes.add(file.name.whole.key, {}) : votes.add(file.name.readings.front());
  }
  for (NamedFile& file : files) {
    const std::vector<NameReading>& readings = file.name.readings;
    const auto supported = std::find_if(readings.begin(), readings.end(), [&](const NameReading& reading) {
      const bool own_vote =
          &reading != &readings.front() && reading.material.key == readings.front().material.key;
      return !own_vote && votes.count(reading) > 0;
    });
    if (supported != readings.end()) {
      file.reading = *supported;
    } else if (!readings.empty()) {
      // In the middle of a name, a short word such as "metal" or "color" more likely describes the material.
      const NameReading& first = readings.front();
      if (!first.weak || first.end - first.begin > 5) file.reading = first;
    }
  }
}

// "Wall_WorldSpaceNormal" is Wall's normal map, unless Wall has another.
void adopt_object_space_normals(Files& files) {
  std::map<std::string, MaterialName> materials;
  std::map<std::string, std::string> normals;  // For a material's key, the key in its normal map's name.
  for (const NamedFile& file : files) {
    if (!file.reading) continue;
    const MaterialName& material = file.reading->material;
    materials.try_emplace(material.key, material);
    if (file.reading->word.roles[0] == Role::normal) normals[material.key] = material.key;
  }
  for (NamedFile& file : files) {
    if (!file.reading || !file.reading->states_space()) continue;
    const std::string& key = file.reading->material.key;
    if (!key.ends_with(file.reading->space)) continue;
    const auto parent = materials.find(key.substr(0, key.size() - file.reading->space.size()));
    if (parent != materials.end() && normals.try_emplace(parent->first, key).first->second == key)
      file.reading->material = parent->second;
  }
}

// "Wall_Coat_Roughness" is more data for Wall: neither its roughness nor another material's.
void demote_extra_layers(Files& files) {
  constexpr std::string_view kLayers[] = {
      "bent",       "coat",  "clearcoat",  "sheen",       "fuzz",         "subsurface", "sss",   "scatter",
      "scattering", "world", "worldspace", "objectspace", "transmission", "rough",      "normal"};
  std::map<std::string, size_t> sizes;
  for (const NamedFile& file : files) {
    if (file.reading) ++sizes[file.reading->material.key];
  }
  for (NamedFile& file : files) {
    const std::string key = file.reading ? file.reading->material.key : "";
    for (const std::string_view layer : kLayers) {
      const auto parent =
          key.ends_with(layer) ? sizes.find(key.substr(0, key.size() - layer.size())) : sizes.end();
      if (parent != sizes.end() && parent->second > sizes[key]) file.reading.reset();
    }
  }
}

// The material whose name starts this file's, or else the only one.
Files* material_of_unknown(const NamedFile& file, FilesByKey& materials) {
  const std::string& key = file.name.whole.key;
  for (size_t length = key.size(); length > 0; --length) {
    const auto found = materials.find(key.substr(0, length));
    if (found != materials.end()) return &found->second;
  }
  return materials.size() == 1 ? &materials.begin()->second : nullptr;
}

// An image named just as its material is a preview, or else the colour map that the material lacks.
bool is_preview_of(const NamedFile& file, const Files& material) {
  return std::any_of(material.begin(), material.end(), [&](const NamedFile& map) {
    return map.reading && ((map.reading->word.roles[0] == Role::color && !map.reading->weak) ||
                           map.name.resolution != file.name.resolution);
  });
}

void read_as_color(NamedFile& file) {
  NameReading& reading = file.reading.emplace();
  reading.material = file.name.whole;
  reading.word.roles = whole_image_roles(Role::color);
  reading.word.doubt = "it is named as the material is, which has no other colour map";
  reading.weak = true;
}

// Returns the files that belong to no material.
Files place_unknown_files(Files unknown, FilesByKey& materials, Notes& notes) {
  Files strays;
  const bool only_previews =
      materials.empty() &&
      std::all_of(unknown.begin(), unknown.end(), [](const NamedFile& file) { return file.name.preview; });
  for (NamedFile& file : unknown) {
    const auto namesake = materials.find(file.name.whole.key);
    const bool bare = namesake != materials.end();
    if (bare ? is_preview_of(file, namesake->second) : file.name.preview && !only_previews) {
      notes.skip(file.file, "a preview");
      continue;
    }
    if (bare) read_as_color(file);
    Files* material = material_of_unknown(file, materials);
    (material != nullptr ? *material : strays).push_back(std::move(file));
  }
  return strays;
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

}  // namespace

std::vector<FileGroup> group_by_name(const std::vector<std::filesystem::path>& files,
                                     const std::string& default_name, bool hand_picked, Notes& notes) {
  Files named;
  for (const std::filesystem::path& file : files)
    named.push_back({file, parse_map_name(file.stem().string()), {}});
  choose_readings(named);
  adopt_object_space_normals(named);
  demote_extra_layers(named);

  FilesByKey materials;
  Files unknown;
  for (NamedFile& file : named)
    (file.reading ? materials[file.reading->material.key] : unknown).push_back(std::move(file));
  if (hand_picked) merge_if_roles_differ(materials, notes);
  Files strays = place_unknown_files(std::move(unknown), materials, notes);

  std::vector<FileGroup> groups;
  for (auto& entry : materials) {
    const std::string name = entry.second.front().reading->material.text;
    split_into_groups(name.empty() ? default_name : name, std::move(entry.second), groups);
  }
  if (!strays.empty()) {
    const std::string name = strays.size() == 1 ? strays.front().name.stem : default_name;
    split_into_groups(name, std::move(strays), groups);
  }
  return groups;
}

}  // namespace weft
