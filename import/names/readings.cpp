#include "import/names/readings.h"

#include <algorithm>
#include <map>
#include <set>

#include "material/roles.h"

namespace weft {
namespace {

using Roles = std::array<Role, 4>;
using Files = std::vector<NamedFile>;

// A pattern may leave out the extension, and the endings for a mip and a tile.
std::optional<std::string> material_by_pattern(const NamingPattern& pattern, const NamedFile& file) {
  std::string bare = file.name.stem.substr(0, name_without_mip(file.name.stem).size());
  const std::string without_mip = bare;
  if (file.name.tile != 0 && bare.size() > 5 && bare.ends_with(std::to_string(file.name.tile)))
    bare.resize(bare.size() - 5);
  for (const std::string& name : {bare, without_mip, file.file.filename().string()}) {
    if (const std::optional<std::string_view> material = pattern.material_in(name))
      return std::string(*material);
  }
  return std::nullopt;
}

void read_by_patterns(NamedFile& file, std::span<const NamingPattern> patterns) {
  for (const NamingPattern& pattern : patterns) {
    const std::optional<std::string> material = material_by_pattern(pattern, file);
    if (!material) continue;
    NameReading& reading = file.reading.emplace();
    reading.material = {*material, parse_map_name(*material).literal.key};
    reading.word.roles = pattern.roles;
    reading.word.convention = pattern.convention;
    reading.word.packed = std::ranges::any_of(pattern.roles, [&](Role role) {
      return role != pattern.roles[0] && role != Role::data && role != Role::opacity && role != Role::unused;
    });
    reading.variant = pattern.where;
    reading.basis = NameReading::Basis::pattern;
    reading.srgb = pattern.srgb;
    file.name.readings = {reading};
    return;
  }
}

// Beside fish_a and fish_b, fish_c is one more fish. So it is with left and right, and the compass.
void drop_lettered_series(Files& files) {
  std::set<std::string> stems;  // Few folders need them.
  for (NamedFile& file : files) {
    std::erase_if(file.name.readings, [&](const NameReading& reading) {
      if (reading.end - reading.begin != 1 || is_unreal_style(file)) return false;
      if (stems.empty()) {
        for (const NamedFile& other : files) stems.insert(lower_case(other.name.stem));
      }
      std::string stem = lower_case(file.name.stem);
      const char own = stem[reading.begin];
      const auto has = [&](char letter) {
        stem[reading.begin] = letter;
        return stems.contains(stem);
      };
      return (has('a') && has('b')) || (own == 'r' && has('l')) || (has('w') && has('e') && has('s'));
    });
  }
}

// Beside button_hover, button_normal is the button at rest, unless it holds normals.
void drop_widget_states(Files& files, const ImageProbe& probe) {
  std::set<std::string> widgets;
  for (const NamedFile& file : files) {
    const std::string& key = file.name.whole.key;
    for (const std::string_view state :
         {"hover", "hovered", "pressed", "disabled", "focus", "focused", "selected"}) {
      if (key.ends_with(state)) widgets.insert(key.substr(0, key.size() - state.size()));
    }
  }
  for (NamedFile& file : files) {
    if (file.reading || file.name.readings.empty()) continue;
    const NameReading& reading = file.name.readings.front();
    if (!widgets.contains(reading.material.key) || lower_case(file.name.word_of(reading)) != "normal")
      continue;
    const std::optional<ImageSurvey> survey = probe.try_survey(file.file);
    if (survey && !survey->normals) file.name.readings.clear();
  }
}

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
    const size_t as_material = std::max(votes.count(file.name.whole.key), votes.count(file.name.literal.key));
    if (!file.reading && !readings.empty() && as_material > votes.count(readings.front())) readings.clear();
  }
}

void vote_on_readings(Files& files) {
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

// Whether an image with a doubtful word, and no plainer map beside it, can be what the word says. Where its
// texels cannot tell, the answer is `otherwise`.
bool bears_out_its_word(const NamedFile& file, bool otherwise, const ImageProbe& probe) {
  const RoleWord& word = file.reading->word;
  const Role role = word.roles[0];
  const bool one_number =
      !word.packed && (role == Role::metalness || role == Role::roughness || role == Role::height);
  if (!one_number && role != Role::normal) return otherwise;
  const std::optional<ImageSurvey> survey = probe.try_survey(file.file);
  return !survey || (one_number && survey->grey) ||
         (survey->normals && (role == Role::normal || role == Role::height));
}

// "rusty_metal", "glow_squid" and "height_marker" are materials, unless something more says that they are
// maps.
void drop_everyday_readings(Files& files, const ImageProbe& probe) {
  const auto is_everyday = [](const NamedFile& file) {
    return file.reading->word.everyday && !is_unreal_style(file);
  };
  std::set<std::pair<std::string, bool>> plain;  // A material's key, and whether the word is inside the name.
  std::map<std::string, size_t> sizes;
  for (const NamedFile& file : files) {
    ++sizes[file.reading ? file.reading->material.key : file.name.whole.key];
    if (file.reading && !is_everyday(file)) plain.emplace(file.reading->material.key, file.reading->weak);
  }
  for (NamedFile& file : files) {
    if (!file.reading) continue;
    const std::string& key = file.reading->material.key;
    if (!is_everyday(file)) {
      const bool doubtful = file.reading->weak && sizes[key] == 1 && file.reading->space.empty();
      if (doubtful && !bears_out_its_word(file, true, probe)) file.reading.reset();
      continue;
    }
    if (plain.contains({key, true}) || (!file.reading->weak && plain.contains({key, false}))) continue;
    if (file.reading->weak || !bears_out_its_word(file, sizes[key] > 1, probe)) file.reading.reset();
  }
}

}  // namespace

bool is_unreal_style(const NamedFile& file) { return lower_case(file.name.stem).starts_with("t_"); }

void choose_readings(Files& files, const NameHints& hints) {
  for (NamedFile& file : files) read_by_patterns(file, hints.patterns);
  drop_lettered_series(files);
  drop_widget_states(files, hints.probe);
  vote_on_readings(files);
  drop_everyday_readings(files, hints.probe);
  adopt_object_space_normals(files);
}

}  // namespace weft
