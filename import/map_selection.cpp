#include "import/map_selection.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "material/roles.h"

namespace weft {
namespace {

enum class RoleChance : uint8_t { none, possible, certain };

// What the headers show of whether a map will have a role. See channel_choice.h for the rest.
RoleChance chance_of(const MapSource& source, Role role) {
  std::span<const Channel> sure = source.map.channels;
  std::optional<Role> optional_alpha;
  if (source.levels.front().swizzle.empty()) {
    const Role alpha = sure.back().role;
    if (alpha == Role::opacity || alpha == Role::data || alpha == Role::unused) {
      sure = sure.first(3);
      const auto has_alpha = [](const LevelSource& level) { return level.info.channels % 2 == 0; };
      if (std::ranges::any_of(source.levels, has_alpha)) optional_alpha = alpha;
    }
  }
  // A grey image leaves out its G and B, a white Z becomes unused, and an alpha of data can become a mask.
  const bool may_go = role == Role::data || role == Role::unused;
  if (has_role(sure, role)) return may_go ? RoleChance::possible : RoleChance::certain;
  const bool may_come = optional_alpha == role || (role == Role::mask && optional_alpha == Role::data) ||
                        (role == Role::unused && has_role(sure, Role::normal));
  return may_come ? RoleChance::possible : RoleChance::none;
}

// Returns whether the selector picks any map.
bool add_setting(const std::string& selector, MapSetting setting, std::span<MaterialSource> materials,
                 const RoleTest& test) {
  const std::optional<Role> role = parse_role(selector);
  const std::string wanted = lower_case(selector);
  bool found = false;
  std::vector<const MapSource*> possible;
  for (MaterialSource& material : materials) {
    for (MapSource& source : material.maps) {
      const bool named = lower_case(source.map.name) == wanted ||
                         lower_case(source.levels.front().image.file.filename().string()) == wanted;
      const RoleChance chance = named  ? RoleChance::certain
                                : role ? chance_of(source, *role)
                                       : RoleChance::none;
      if (chance == RoleChance::none) continue;
      setting.role = named ? std::nullopt : role;
      source.settings.push_back(setting);
      found = found || chance == RoleChance::certain;
      if (chance == RoleChance::possible) possible.push_back(&source);
    }
  }
  return found ||
         std::ranges::any_of(possible, [&](const MapSource* source) { return test(*source, *role); });
}

}  // namespace

std::vector<SelectorUse> select_maps(const InputOptions& options, std::span<MaterialSource> materials,
                                     const RoleTest& test) {
  std::vector<SelectorUse> uses;
  const auto select = [&](const char* option, const std::string& selector, const MapSetting& setting) {
    uses.push_back({option, selector, add_setting(selector, setting, materials, test)});
  };
  for (const MapValue& weight : options.loss_weights)
    select("--weight", weight.selector, {.loss_weight = weight.value});
  for (const MapValue& floor : options.min_psnrs)
    select("--min-psnr", floor.selector, {.min_psnr = floor.value});
  for (const std::string& selector : options.plain) select("--plain", selector, {.plain = true});
  for (const KeptMap& kept : options.kept)
    select("--keep-bcn", kept.selector, {.keep_blocks = true, .block_format = kept.format});
  return uses;
}

void apply_settings(std::span<const MapSetting> settings, std::span<const Channel> loaded, Map& map) {
  for (const MapSetting& setting : settings) {
    if (setting.role && !has_role(loaded, *setting.role)) continue;
    for (size_t c = 0; setting.loss_weight && c < loaded.size(); ++c) {
      if (!setting.role || loaded[c].role == setting.role) map.channels[c].loss_weight = *setting.loss_weight;
    }
    if (setting.min_psnr) map.min_psnr = setting.min_psnr;
    map.plain = map.plain || setting.plain;
    map.keep_blocks = map.keep_blocks || setting.keep_blocks;
    if (!setting.block_format.empty()) map.block_format = setting.block_format;
  }
}

}  // namespace weft
