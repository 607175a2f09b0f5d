#include "import/source.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace weft {
namespace {

// Names that differ only in what a file system ignores or forbids have one key.
std::string file_name_key(std::string_view name) {
  std::string key = lower_case(name);
  for (char& c : key) {
    if (std::string_view("/\\:*?\"<>|").find(c) != std::string_view::npos) c = '_';
  }
  return key;
}

}  // namespace

MapSource make_map_source(std::string name, ImageSource image, const std::array<Role, 4>& roles) {
  MapSource source;
  source.map.name = std::move(name);
  for (const Role role : roles) source.map.channels.push_back({.role = role});
  source.levels.emplace_back().image = std::move(image);
  return source;
}

void add_level(MapSource& source, const LevelSource& level) {
  const auto is_smaller = [&](const LevelSource& other) { return other.mip > level.mip; };
  source.levels.insert(std::find_if(source.levels.begin(), source.levels.end(), is_smaller), level);
}

void mark_color_as_srgb(MapSource& source) {
  // In one channel of a packed map, emission is a strength and not a colour.
  const bool glows = channels_with(source.map.channels, Role::emissive).size() >= 3;
  for (Channel& channel : source.map.channels) {
    channel.srgb = channel.srgb || channel.role == Role::color || (glows && channel.role == Role::emissive);
  }
}

Note convention_note(Note::Kind kind, std::string subject, NormalConvention convention,
                     std::string_view reason) {
  constexpr std::string_view kKinds[] = {"object-space", "OpenGL (green up)", "DirectX (green down)"};
  return {kind, NoteCode::assumed_normals, std::move(subject),
          fmt::format("assumed to hold {} normals, since {}; --source-normals overrides this",
                      kKinds[static_cast<int>(convention)], reason)};
}

void make_udim_tile(MaterialSource& material, int tile, Notes& notes) {
  material.wrap = {Wrap::clamp, Wrap::clamp};
  notes.decide(material.name, fmt::format("is UDIM tile ({}, {}), so it does not wrap", (tile - 1001) % 10,
                                          (tile - 1001) / 10));
}

void make_names_unique(const std::vector<std::string*>& names) {
  std::set<std::string> taken;
  std::vector<std::string*> repeats;
  for (std::string* name : names) {
    std::replace_if(
        name->begin(), name->end(), [](unsigned char c) { return c < 0x20; }, '_');
    if (!taken.insert(file_name_key(*name)).second) repeats.push_back(name);
  }
  std::map<std::string, int> last_numbers;
  for (std::string* name : repeats) {
    const std::string base = *name;
    int& number = last_numbers.try_emplace(base, 1).first->second;
    do {
      *name = base + "_" + std::to_string(++number);
    } while (!taken.insert(file_name_key(*name)).second);
  }
}

}  // namespace weft
