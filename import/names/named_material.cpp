#include "import/names/named_material.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "import/names/readings.h"
#include "import/names/redundant_maps.h"
#include "material/roles.h"

namespace weft {
namespace {

// A lone M is metalness, unless another map has that.
NamedFile settle_lone_m(NamedFile file, const FileGroup& group) {
  const auto has_metalness = [&](const NamedFile& other) {
    if (!other.reading || other.reading->end - other.reading->begin == 1) return false;
    const std::array<Role, 4>& roles = other.reading->word.roles;
    return std::find(roles.begin(), roles.end(), Role::metalness) != roles.end();
  };
  if (file.reading && lower_case(file.name.word_of(*file.reading)) == "m" &&
      std::any_of(group.files.begin(), group.files.end(), has_metalness)) {
    file.reading->word.roles = whole_image_roles(Role::mask);
    file.reading->word.doubt = "M can also mean metalness";
  }
  return file;
}

Candidate make_candidate(const NamedFile& file, const HeaderReader& read_header) {
  const RoleWord word = file.reading ? file.reading->word : RoleWord{};
  Candidate map{file, make_map_source(file.name.stem, ImageSource(file.file), word.roles), ""};
  map.source.map.normal_convention = word.convention;
  LevelSource& level = map.source.levels.front();
  try {
    level.info = read_header(level.image);
  } catch (const std::runtime_error& error) {
    map.error = error.what();
  }
  if (const std::optional<bool> srgb = file.reading ? file.reading->srgb : std::nullopt) {
    for (Channel& channel : std::span(map.source.map.channels).first(3))
      channel.srgb = *srgb && channel.role != Role::unused && channel.role != Role::opacity;
  } else if (!level.info.floating) {
    mark_color_as_srgb(map.source);
  }
  return map;
}

void note_role(const Candidate& map, Notes& notes) {
  const NamedFile& file = map.named;
  if (!file.reading) {
    notes.guess(NoteCode::unknown_role, file.file.string(),
                "its name gives no known role, so it is kept as data; rename it or use a manifest");
    return;
  }
  std::string doubt(file.reading->word.doubt);
  const std::string word = file.name.word_of(*file.reading);
  const bool weak = file.reading->weak && !file.reading->states_space();
  if (doubt.empty() && (weak || (word.size() == 1 && !is_unreal_style(file)))) {
    doubt = fmt::format("only \"{}\" in its name says so", word);
  }
  if (doubt.empty()) return;
  const std::span channels(map.source.map.channels);
  const std::string roles = describe_roles(channels.first(channels.back().role == Role::data ? 3 : 4));
  const bool wordless = file.reading->basis == NameReading::Basis::no_word;
  notes.guess(wordless ? NoteCode::assumed_color : NoteCode::assumed_role, file.file.string(),
              fmt::format("assumed to be {} ({}); rename it or use a manifest if it is not",
                          file.reading->word.packed ? roles : role_name(channels[0].role), doubt));
}

struct Inference {
  NormalConvention convention;
  Note::Kind kind;
  std::string_view reason;
};

// Exporters leave the convention out of the normal map's name, but the other names give them away.
Inference infer_convention(const NamedFile& normal, const FileGroup& group) {
  using enum NormalConvention;
  std::set<std::string> exact;
  std::set<std::string> words;
  for (const NamedFile& file : group.files) {
    if (!file.reading) continue;
    exact.insert(file.name.word_of(*file.reading));
    words.insert(lower_case(file.name.word_of(*file.reading)));
  }
  for (const char* word : {"metallicsmoothness", "specularsmoothness", "normalsmoothness", "albedosmoothness",
                           "albedotransparency", "maskmap", "basemap"}) {
    if (words.contains(word)) return {opengl, Note::Kind::warning, "the maps are named as for Unity"};
  }
  if (exact.contains("occlusionRoughnessMetallic") || exact.contains("baseColor") ||
      words.contains("metallicroughness")) {
    return {opengl, Note::Kind::warning, "the maps are named as for glTF"};
  }
  if (is_unreal_style(normal) || words.contains("occlusionroughnessmetallic")) {
    return {directx, Note::Kind::warning, "the maps are named as for Unreal"};
  }
  if (words.contains("mer") || words.contains("mers"))
    return {directx, Note::Kind::warning, "the maps are named as for Minecraft"};
  if (is_directx_word(normal.name.word_of(*normal.reading)))
    return {directx, Note::Kind::guess, "it is named as for CryEngine or Doom 3"};
  const size_t resolution = lower_case(normal.name.stem).find(normal.name.resolution);
  if (words.contains("color") && words.contains("normal") && !normal.name.resolution.empty() &&
      resolution < normal.reading->begin) {
    return {directx, Note::Kind::guess, "the maps are named as in older ambientCG downloads"};
  }
  return {opengl, Note::Kind::guess, "its name does not say"};
}

// In Old_World_Normal beside Old_World_Color, the word is part of the material's name.
bool names_object_space(const NameReading& normal, const FileGroup& group) {
  const auto shares_word = [&](const NamedFile& file) {
    return file.reading && file.reading->word.roles[0] != Role::normal &&
           file.reading->material.key.ends_with(normal.space);
  };
  return !normal.space.empty() && std::none_of(group.files.begin(), group.files.end(), shares_word);
}

void settle_convention(Candidate& map, const FileGroup& group, Notes& notes) {
  Map& settings = map.source.map;
  if (!map.named.reading || !has_role(settings.channels, Role::normal)) return;
  const NameReading& reading = *map.named.reading;
  const bool object_space = names_object_space(reading, group);
  if (object_space && reading.states_space()) {
    settings.normal_convention = NormalConvention::none;
    return notes.decide(map.named.file.string(), "holds object-space normals, as its name says");
  }
  if (settings.normal_convention != NormalConvention::none) return;
  if (object_space) {
    map.source.convention_note =
        convention_note(Note::Kind::guess, map.named.file.string(), NormalConvention::none,
                        fmt::format("its name has \"{}\"", reading.space));
    return;
  }
  const Inference inference = infer_convention(map.named, group);
  settings.normal_convention = inference.convention;
  map.source.convention_note =
      convention_note(inference.kind, map.named.file.string(), inference.convention, inference.reason);
}

bool is_mip_of(const NamedFile& mip, const NamedFile& top) {
  return mip.name.mip > 0 && top.name.mip == 0 &&
         name_without_mip(mip.name.stem) == name_without_mip(top.name.stem);
}

void attach_mips(Candidate& map, const FileGroup& group) {
  for (const NamedFile& file : group.files) {
    if (is_mip_of(file, map.named))
      add_level(map.source, {file.name.mip, ImageSource(file.file), {}, "", false});
  }
}

}  // namespace

bool is_directx_word(std::string_view word) {
  const std::string lower = lower_case(word);
  return lower == "ddn" || lower == "ddna" || lower == "local";
}

MaterialSource describe_group(const FileGroup& group, NormalConvention preferred, const ImageProbe& probe,
                              Notes& notes) {
  MaterialSource material;
  material.name = group.name;
  if (group.tile != 0) make_udim_tile(material, group.tile, notes);

  std::vector<Candidate> maps;
  for (const NamedFile& file : group.files) {
    const auto is_top = [&](const NamedFile& top) { return is_mip_of(file, top); };
    if (file.name.mip == 0 || std::none_of(group.files.begin(), group.files.end(), is_top)) {
      maps.push_back(make_candidate(settle_lone_m(file, group), probe.header));
    }
  }
  drop_other_versions(maps, preferred, probe, notes);
  for (const Candidate& map : maps) {
    if (material.error.empty()) material.error = map.error;
  }
  drop_repeated_channels(maps, notes);
  for (Candidate& map : maps) {
    note_role(map, notes);
    settle_convention(map, group, notes);
    attach_mips(map, group);
    material.maps.push_back(std::move(map.source));
  }
  return material;
}

}  // namespace weft
