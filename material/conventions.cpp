#include "material/conventions.h"

#include <algorithm>
#include <set>

#include "material/channels.h"
#include "material/normals.h"
#include "material/roles.h"

namespace weft {
namespace {

bool is_microsurface(Role role) { return role == Role::roughness || role == Role::gloss; }

// One channel of a new map: taken from `map`, or a constant if that is null.
struct SourceChannel {
  Map* map = nullptr;
  int channel = 0;
  Role role = Role::unused;
};

// Unoccluded, fully rough, not metal, and halfway up.
float neutral_value(Role role) {
  if (role == Role::occlusion || role == Role::roughness) return 1;
  return role == Role::height ? 0.5F : 0;
}

void inherit_settings(Map& map, const Map& source, Role role) {
  if (role == Role::normal) map.normal_convention = source.normal_convention;
  if (role == Role::opacity) map.alpha_cutoff = source.alpha_cutoff;
  map.plain = map.plain || source.plain;
  map.keep_blocks = map.keep_blocks || source.keep_blocks;
  map.handmade_mips = map.handmade_mips || source.handmade_mips;
  map.min_psnr = std::max(map.min_psnr, source.min_psnr);
}

// Moves the parts into a new map, and marks them unused where they were.
Map gather(std::string name, const std::vector<SourceChannel>& parts, const Material& material) {
  Map map;
  map.name = std::move(name);
  SampleType type = SampleType::u8;
  for (const SourceChannel& part : parts) {
    map.channels.push_back(part.map != nullptr ? part.map->channels[part.channel] : Channel{});
    map.channels.back().role = part.role;
    if (part.map == nullptr) continue;
    inherit_settings(map, *part.map, part.role);
    type = std::max(type, part.map->levels.front().type());
  }
  const int count = static_cast<int>(parts.size());
  for (int mip = 0; mip < mip_count(material.width, material.height); ++mip) {
    Image& level =
        map.levels.emplace_back(mip_side(material.width, mip), mip_side(material.height, mip), count, type);
    for (int c = 0; c < count; ++c) {
      const SourceChannel& part = parts[c];
      if (part.map == nullptr) {
        fill_channel(level, c, neutral_value(part.role));
        continue;
      }
      copy_channel(part.map->levels[mip], part.channel, level, c);
      if (part.map->channels[part.channel].role != part.role) invert_channel(level, c);
    }
  }
  for (const SourceChannel& part : parts) {
    if (part.map != nullptr) part.map->channels[part.channel].role = Role::unused;
  }
  return map;
}

std::vector<SourceChannel> parts_with(Map& map, Role role) {
  std::vector<SourceChannel> parts;
  for (const int channel : channels_with(map.channels, role)) parts.push_back({&map, channel, role});
  return parts;
}

SourceChannel find_part(Material& material, Role role) {
  const Role opposite = role == Role::roughness ? Role::gloss : Role::roughness;
  for (const Role stored : {role, is_microsurface(role) ? opposite : role}) {
    for (Map& map : material.maps) {
      const std::vector<int> found = channels_with(map.channels, stored);
      if (!found.empty() && role != Role::unused) return {&map, found.front(), role};
    }
  }
  return {nullptr, 0, role};
}

std::set<Role> used_roles(const Map& map) {
  std::set<Role> roles;
  for (const Channel& channel : map.channels) roles.insert(channel.role);
  roles.erase(Role::unused);
  return roles;
}

// Gives each role that `map` still holds its own map. Colour and normals keep the name.
void split(Map& map, const Material& material, std::vector<Map>& result) {
  for (const Role role : used_roles(map)) {
    const bool keeps_name = role == Role::color || role == Role::normal;
    const std::string name = keeps_name ? map.name : map.name + "_" + std::string(role_name(role));
    result.push_back(gather(name, parts_with(map, role), material));
  }
}

void move_opacity_into_color(Material& material) {
  const SourceChannel color = find_part(material, Role::color);
  const SourceChannel opacity = find_part(material, Role::opacity);
  if (color.map == nullptr || opacity.map == nullptr || color.map == opacity.map) return;
  std::vector<SourceChannel> parts = parts_with(*color.map, Role::color);
  const bool has_room = parts.size() == color.map->channels.size() && parts.size() % 2 == 1;
  // Joining them would store one of the two in a way that was not asked for.
  if (!has_room || color.map->plain != opacity.map->plain) return;
  parts.push_back(opacity);
  *color.map = gather(color.map->name, parts, material);
}

void separate(Material& material) {
  std::vector<Map> result;
  for (Map& map : material.maps) {
    const std::set<Role> roles = used_roles(map);
    const bool has_surface_role = std::any_of(roles.begin(), roles.end(), [](Role role) {
      return role == Role::opacity || packed_letter(role) != packed_letter(Role::unused);
    });
    const bool packed = has_surface_role && (roles.size() > 1 || has_role(map.channels, Role::unused));
    packed ? split(map, material, result) : result.push_back(std::move(map));
  }
  material.maps = std::move(result);
}

void pack(Material& material, std::string_view letters) {
  std::vector<std::set<Role>> before;
  before.reserve(material.maps.size());
  for (const Map& map : material.maps) before.push_back(used_roles(map));
  std::vector<SourceChannel> parts;
  for (const char letter : letters) {
    parts.push_back(find_part(material, packed_letter_role(letter).value_or(Role::unused)));
  }
  std::optional<Map> packed;
  if (std::any_of(parts.begin(), parts.end(),
                  [](const SourceChannel& part) { return part.map != nullptr; })) {
    packed = gather(material.name + "_" + std::string(letters), parts, material);
  }
  move_opacity_into_color(material);

  std::vector<Map> result;
  for (size_t i = 0; i < material.maps.size(); ++i) {
    Map& map = material.maps[i];
    const std::set<Role> after = used_roles(map);
    const bool whole = std::includes(after.begin(), after.end(), before[i].begin(), before[i].end());
    whole ? result.push_back(std::move(map)) : split(map, material, result);
  }
  if (packed) result.push_back(std::move(*packed));
  material.maps = std::move(result);
}

}  // namespace

std::optional<std::string> parse_packing(std::string_view text) {
  if (lower_case(text) == kSeparateMaps) return std::string(kSeparateMaps);
  if (text.size() < 3 || text.size() > 4) return std::nullopt;
  std::string letters;
  std::set<Role> seen;
  for (const char letter : text) {
    const std::optional<Role> role = packed_letter_role(letter);
    if (!role) return std::nullopt;
    if (*role != Role::unused && !seen.insert(is_microsurface(*role) ? Role::roughness : *role).second) {
      return std::nullopt;
    }
    letters += static_cast<char>(letter & ~0x20);
  }
  return seen.size() >= 2 ? std::optional(letters) : std::nullopt;
}

bool convert_normals(Map& map, NormalConvention convention) {
  const std::vector<int> normal = channels_with(map.channels, Role::normal);
  if (!forms_normal(normal) || convention == NormalConvention::none || convention == map.normal_convention) {
    return false;
  }
  for (Image& level : map.levels) invert_channel(level, normal[1]);
  map.normal_convention = convention;
  return true;
}

bool convert_microsurface(Map& map, Role wanted) {
  const std::vector<int> others =
      channels_with(map.channels, wanted == Role::roughness ? Role::gloss : Role::roughness);
  for (const int channel : others) {
    for (Image& level : map.levels) invert_channel(level, channel);
    map.channels[channel].role = wanted;
  }
  return !others.empty();
}

void repack(Material& material, std::string_view packing) {
  packing == kSeparateMaps ? separate(material) : pack(material, packing);
}

}  // namespace weft
