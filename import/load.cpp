#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <exception>
#include <stdexcept>

#include "import/channel_choice.h"
#include "import/gltf/mapped_texels.h"
#include "import/input.h"
#include "import/map_selection.h"
#include "import/names/map_name.h"
#include "import/normal_maps.h"
#include "material/channels.h"
#include "material/coverage.h"
#include "material/mips.h"
#include "material/resample.h"
#include "material/roles.h"
#include "material/tiling.h"

namespace weft {
namespace {

constexpr float kUsualCutoff = 0.5F;

// Follows the role of the channel that the file's alpha becomes.
AlphaUse alpha_use(const MapSource& source, const LevelSource& level) {
  const std::string& letters = level.swizzle.empty() ? source.levels.front().swizzle : level.swizzle;
  const size_t channel = (letters.empty() ? kChannelLetters : letters).find('A');
  const Role role = channel < source.map.channels.size() ? source.map.channels[channel].role : Role::unused;
  if (role == Role::opacity) return AlphaUse::opacity;
  return role == Role::data || role == Role::unused ? AlphaUse::unknown : AlphaUse::data;
}

Image read_level(const LevelSource& level, AlphaUse use, Notes& notes) {
  Image image = read_image(level.image, use, notes);
  if (image.width() != level.info.width || image.height() != level.info.height) {
    refuse(level.image.label(), "changed while it was being read; try again");
  }
  if (level.flip) flip_vertically(image);
  if (const size_t count = replace_non_finite(image); count > 0) {
    notes.warn(NoteCode::not_finite, level.image.label(),
               fmt::format("{} values are not finite; NaN is read as 0, and an infinity as its "
                           "channel's largest or smallest finite value",
                           count));
  }
  return image;
}

void settle_cutoff(MapSource& source, Map& map, Notes& notes) {
  const std::vector<int> opacity = channels_with(map.channels, Role::opacity);
  if (opacity.empty()) {
    map.alpha_cutoff.reset();
  } else if (!source.cutoff_known && looks_cut_out(map.levels.front(), opacity.front())) {
    map.alpha_cutoff = kUsualCutoff;
    notes.guess(NoteCode::assumed_cutout, source.levels.front().image.label(),
                "assumed to be a cut-out at 0.5, since its opacity is nearly all 0 or 1; --alpha-cutoff "
                "overrides this");
  }
  source.map.alpha_cutoff = map.alpha_cutoff;
  source.cutoff_known = true;
}

// The result holds just the supplied levels, at their own sizes.
Map read_map(MapSource& source, Notes& notes) {
  const std::string subject = source.levels.front().image.label();
  std::vector<Image> images;
  SampleType type = SampleType::u8;
  for (const LevelSource& level : source.levels) {
    type = std::max(type, images.emplace_back(read_level(level, alpha_use(source, level), notes)).type());
  }
  std::string& letters = source.levels.front().swizzle;
  if (letters.empty()) letters = choose_channels(images, source.map.channels, subject, notes);

  Map map = source.map;
  map.handmade_mips = images.size() > 1;
  for (size_t i = 0; i < images.size(); ++i) {
    if (source.levels[i].swizzle.empty()) source.levels[i].swizzle = letters;
    map.levels.push_back(convert_samples(swizzle(std::move(images[i]), source.levels[i].swizzle), type));
  }
  tidy_normals(map, subject, notes);
  fill_unused_channels(map);
  apply_settings(source.settings, map.channels, source.map);
  apply_settings(source.settings, map.channels, map);
  settle_cutoff(source, map, notes);
  return map;
}

// Notes and errors come out in the maps' order, whichever thread finishes first.
std::vector<Map> read_maps(std::vector<MapSource>& sources, Notes& notes) {
  std::vector<Map> maps(sources.size());
  std::vector<Notes> map_notes(sources.size());
  std::vector<std::exception_ptr> errors(sources.size());
  tbb::parallel_for(size_t{0}, sources.size(), [&](size_t i) {
    try {
      maps[i] = read_map(sources[i], map_notes[i]);
    } catch (...) {
      errors[i] = std::current_exception();
    }
  });
  for (size_t i = 0; i < sources.size(); ++i) {
    if (errors[i]) std::rethrow_exception(errors[i]);
    notes.append(map_notes[i]);
  }
  return maps;
}

[[noreturn]] void refuse_channel_count(const std::string& material, std::string_view count,
                                       const std::vector<std::string>& maps) {
  refuse(material, fmt::format("has {} channels, and the limit is {}; split these maps between materials: {}",
                               count, kMaxMaterialChannels, fmt::join(maps, ", ")));
}

void check_map_count(const MaterialSource& source) {
  if (source.maps.size() <= kMaxMaterialChannels) return;
  std::vector<std::string> names;
  names.reserve(source.maps.size());
  for (const MapSource& map : source.maps) names.push_back(map.map.name);
  refuse_channel_count(source.name, fmt::format("at least {}", names.size()), names);
}

void check_channel_count(const Material& material) {
  size_t count = 0;
  std::vector<std::string> names;
  for (const Map& map : material.maps) {
    count += map.channels.size();
    names.push_back(fmt::format("{} ({})", map.name, map.channels.size()));
  }
  if (count > kMaxMaterialChannels) refuse_channel_count(material.name, std::to_string(count), names);
}

void note_idle_cutoff(const MaterialSource& source, const Material& material, Notes& notes) {
  const auto has_cutoff = [](const Map& map) { return map.alpha_cutoff.has_value(); };
  if (std::any_of(source.maps.begin(), source.maps.end(),
                  [&](const MapSource& asked) { return has_cutoff(asked.map); }) &&
      std::none_of(material.maps.begin(), material.maps.end(), has_cutoff)) {
    notes.decide(material.name, "has no opacity, so its alpha cutoff does nothing");
  }
}

void settle_wrap(MaterialSource& source, Material& material, Notes& notes) {
  if (!source.wrap[0] || !source.wrap[1]) material.wrap = measure_wrap(material.maps);
  for (const int axis : {0, 1}) {
    if (!source.wrap[axis]) {
      notes.decide(material.name,
                   fmt::format("its {} edges {}; --wrap overrides this",
                               axis == 0 ? "left and right" : "top and bottom",
                               material.wrap[axis] == Wrap::repeat ? "show no seam, so it repeats"
                                                                   : "make a seam, so it clamps"));
    }
    material.wrap[axis] = source.wrap[axis].value_or(material.wrap[axis]);
    source.wrap[axis] = material.wrap[axis];
  }
}

// Brings mip 0 to the material's size, and moves hand-made mips to their places.
void fit_levels(Map& map, const MapSource& source, const Material& material, Notes& notes) {
  std::vector<Image> levels(mip_count(material.width, material.height));
  for (size_t i = 0; i < map.levels.size(); ++i) levels[source.levels[i].mip] = std::move(map.levels[i]);
  Image& top = levels.front();
  const auto fits = [&](const Image& image) {
    return image.width() == material.width && image.height() == material.height;
  };
  if (!fits(top)) {
    notes.warn(NoteCode::resampled, source.levels.front().image.label(),
               fmt::format("resampled from {}x{} to the material's {}x{}", top.width(), top.height(),
                           material.width, material.height));
    if (source.nearest || map.plain)
      top =
          repeat_texels(top, std::max(top.width(), material.width), std::max(top.height(), material.height));
    if (!fits(top)) top = resample(top, map.channels, material.width, material.height, material.wrap);
  }
  map.levels = std::move(levels);
}

// The word for a converted map's name, whose old word would now mislead whoever loads it.
std::string word_for(const Map& map) {
  if (has_role(map.channels, Role::normal)) {
    return map.normal_convention == NormalConvention::opengl ? "NormalGL" : "NormalDX";
  }
  std::string letters;
  for (const Channel& channel : map.channels) letters += packed_letter(channel.role);
  if (letters.size() > 2 && letters[0] != letters[1]) return letters;
  const std::string word = has_role(map.channels, Role::gloss) ? "Gloss" : "Roughness";
  return has_role(map.channels, Role::specular) ? "Specular" + word : word;
}

void convert(const MaterialSource& source, Material& material, Notes& notes) {
  const Conventions& wanted = source.conventions;
  for (Map& map : material.maps) {
    const bool flipped =
        map.normal_convention != NormalConvention::none && convert_normals(map, wanted.normals);
    const bool inverted = wanted.microsurface && convert_microsurface(map, *wanted.microsurface);
    if (!flipped && !inverted) continue;
    const std::string name = source.names_are_fixed ? map.name : replace_role_word(map.name, word_for(map));
    notes.decide(map.name, fmt::format("converted to {}, as {}",
                                       flipped ? normal_convention_name(wanted.normals)
                                               : role_name(*wanted.microsurface),
                                       name));
    map.name = name;
  }
  if (!wanted.packing.empty()) {
    repack(material, wanted.packing);
    notes.decide(material.name, "repacked as " + wanted.packing);
    check_channel_count(material);
  }
  std::vector<std::string*> names;
  names.reserve(material.maps.size());
  for (Map& map : material.maps) names.push_back(&map.name);
  make_names_unique(names);
}

}  // namespace

LoadedMaterial load_and_explain(const MaterialSource& source, std::vector<std::string>& warnings) {
  if (!source.error.empty()) throw std::runtime_error(source.error);
  check_map_count(source);
  LoadedMaterial loaded{{}, source, {}};
  Material& material = loaded.material;
  material.name = source.name;
  material.width = source.width;
  material.height = source.height;
  material.discard_hidden = source.discard_hidden;
  material.bpp = source.bpp;
  material.psnr = source.psnr;
  material.maps = read_maps(loaded.settled.maps, loaded.notes);
  check_channel_count(material);
  note_idle_cutoff(source, material, loaded.notes);
  settle_wrap(loaded.settled, material, loaded.notes);
  for (size_t i = 0; i < material.maps.size(); ++i)
    fit_levels(material.maps[i], source.maps[i], material, loaded.notes);
  build_mips(material);
  if (source.mapping) material.mapped = mapped_texels(*source.mapping, material);
  if (source.discard_unmapped) loaded.unmapped_share = unmapped_share(material);
  convert(source, material, loaded.notes);
  for (Map& map : material.maps) settle_normal_blocks(map, loaded.notes);
  loaded.notes.report(source.strict, warnings);
  return loaded;
}

bool has_role_once_loaded(const MapSource& source, Role role) {
  try {
    MapSource settled = source;
    Notes repeated;
    return has_role(read_map(settled, repeated).channels, role);
  } catch (const std::runtime_error&) {
    return true;
  }
}

void check_channel_limit(MaterialSource& source) {
  size_t likely = 0;
  for (const MapSource& map : source.maps) {
    const std::vector<Channel>& channels = map.map.channels;
    const size_t stored = map.levels.front().info.channels;
    const bool grey =
        channels.size() == 4 && channels[0].role == channels[1].role && holds_one_number(channels[0].role);
    const bool packed = channels.size() == 4 && channels[0].role != channels[1].role;
    likely += channels.size() < 4 ? channels.size() : grey ? 2 - stored % 2 : packed ? 4 : stored;
  }
  if (!source.error.empty() || likely <= kMaxMaterialChannels) return;
  try {
    check_map_count(source);
    Material material;
    material.name = source.name;
    Notes repeated;
    for (MapSource map : source.maps) material.maps.emplace_back(read_map(map, repeated)).levels.clear();
    check_channel_count(material);
  } catch (const std::runtime_error& error) {
    source.error = error.what();
  }
}

Material load_material(const MaterialSource& source, std::vector<std::string>& warnings) {
  return load_and_explain(source, warnings).material;
}

}  // namespace weft
