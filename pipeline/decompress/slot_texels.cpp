#include "pipeline/decompress/slot_texels.h"

#include <algorithm>

#include "material/channels.h"
#include "material/normals.h"
#include "material/roles.h"

namespace weft {
namespace {

using Change = ChannelOrigin::Change;

Role opposite_microsurface(Role role) {
  return role == Role::roughness ? Role::gloss : role == Role::gloss ? Role::roughness : role;
}

// The map's `nth` channel of that role. A grey map has one for all three.
std::optional<ChannelOrigin> origin_by_role(const WeftFile& file, int map, Role role, size_t nth) {
  const std::vector<Channel> channels = file.channels_of(map);
  const bool opposite = !has_role(channels, role);
  const std::vector<int> found = channels_with(channels, opposite ? opposite_microsurface(role) : role);
  if (found.empty()) return std::nullopt;
  if (role == Role::normal && nth == 2 && found.size() == 2) return {{map, found[0], Change::rebuild_z}};
  const bool green_down =
      role == Role::normal && nth == 1 && file.model().maps[map].normal_convention == WEFT_NORMAL_DIRECTX;
  return {
      {map, found[std::min(nth, found.size() - 1)], opposite || green_down ? Change::invert : Change::none}};
}

// Several slots may read plain data from one map, so there the place decides.
std::optional<ChannelOrigin> origin_in_named_map(const WeftFile& file, int map, Role role, int place,
                                                 size_t nth) {
  const std::vector<Channel> channels = file.channels_of(map);
  if (role != Role::normal && place < std::ssize(channels) && channels[place].role == role)
    return {{map, place}};
  if (place == 3 && role != Role::opacity) return std::nullopt;
  return origin_by_role(file, map, role, nth);
}

}  // namespace

ImageRecipe find_recipe(const WeftFile& file, const TextureSlot& slot,
                        const std::map<std::string, std::string>& named_maps) {
  std::optional<int> own;
  std::vector<int> unnamed;
  for (int m = 0; m < file.model().maps.count; ++m) {
    const auto names_it = [&](const auto& entry) { return entry.second == file.model().maps[m].name; };
    const auto entry = named_maps.find(slot.name);
    if (entry != named_maps.end() && names_it(*entry)) own = m;
    if (std::ranges::none_of(named_maps, names_it)) unnamed.push_back(m);
  }
  ImageRecipe recipe;
  for (int place = 0; place < 4; ++place) {
    const Role role = slot.roles[place];
    if (role == Role::unused) continue;
    const size_t nth = std::count(slot.roles.begin(), slot.roles.begin() + place, role);
    if (own) recipe[place] = origin_in_named_map(file, *own, role, place, nth);
    for (auto map = unnamed.begin(); !own && !recipe[place] && map != unnamed.end(); ++map)
      recipe[place] = origin_by_role(file, *map, role, nth);
  }
  return recipe;
}

std::optional<int> first_map(const ImageRecipe& recipe) {
  for (const std::optional<ChannelOrigin>& origin : recipe) {
    if (origin) return origin->map;
  }
  return std::nullopt;
}

std::optional<ImageRecipe> merged_recipe(const ImageRecipe& a, const ImageRecipe& b) {
  if (first_map(a) != first_map(b)) return std::nullopt;
  ImageRecipe both;
  for (size_t c = 0; c < both.size(); ++c) {
    if (a[c] && b[c] && a[c] != b[c]) return std::nullopt;
    both[c] = a[c] ? a[c] : b[c];
  }
  return both;
}

Image follow_recipe(const ImageRecipe& recipe, const std::vector<Image>& maps) {
  const bool deep = std::ranges::any_of(
      recipe, [&](const auto& origin) { return origin && maps[origin->map].type() != SampleType::u8; });
  Image image(maps[0].width(), maps[0].height(), recipe[3] ? 4 : 3, deep ? SampleType::u16 : SampleType::u8);
  for (int c = 0; c < image.channels(); ++c) {
    if (!recipe[c]) {
      fill_channel(image, c, 1);
    } else if (recipe[c]->change == Change::rebuild_z) {
      change_each_texel(image, [](float* texel) {
        texel[2] = static_cast<float>((rebuilt_z(2.0 * texel[0] - 1, 2.0 * texel[1] - 1) + 1) / 2);
      });
    } else {
      copy_channel(maps[recipe[c]->map], recipe[c]->channel, image, c);
      if (recipe[c]->change == Change::invert) invert_channel(image, c);
    }
  }
  return image;
}

}  // namespace weft
