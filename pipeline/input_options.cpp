#include "pipeline/input_options.h"

#include <fmt/format.h>

#include <set>

#include "material/roles.h"

namespace weft {
namespace {

// Calls `change(map, channel)` for every channel that the selector picks.
template <class Change>
void for_selected(std::string_view option, const std::string& selector,
                  std::vector<MaterialSource>& materials, Change change) {
  const std::optional<Role> role = parse_role(selector);
  const std::string wanted = lower_case(selector);
  std::set<std::string> choices;
  bool found = false;
  for (MaterialSource& material : materials) {
    for (MapSource& source : material.maps) {
      const bool named = lower_case(source.map.name) == wanted ||
                         lower_case(source.levels.front().image.file.filename().string()) == wanted;
      for (Channel& channel : source.map.channels) {
        if (named || channel.role == role) change(source.map, channel);
        found = found || named || channel.role == role;
      }
      if (&material == &materials.front()) choices.insert(source.map.name);
    }
  }
  if (found) return;
  refuse(option, fmt::format("no map has the name or role \"{}\"; the maps of {} are {}", selector,
                             materials.front().name, fmt::join(choices, ", ")));
}

void apply_to_map(const InputOptions& options, MapSource& source, Notes& notes) {
  if (options.source_normals != NormalConvention::none && has_role(source.map.channels, Role::normal)) {
    source.map.normal_convention = options.source_normals;
  } else if (source.convention_note) {
    notes.all.push_back(*source.convention_note);
  }
  if (options.alpha_cutoff) {
    source.cutoff_known = true;
    source.map.alpha_cutoff = *options.alpha_cutoff > 0 ? options.alpha_cutoff : std::nullopt;
  }
}

}  // namespace

void apply_options(const InputOptions& options, std::vector<MaterialSource>& materials, Notes& notes) {
  for (MaterialSource& material : materials) {
    material.strict = options.strict;
    material.conventions = options.conventions;
    material.discard_hidden = material.discard_hidden || options.discard_hidden;
    if (options.wrap) material.wrap = {(*options.wrap)[0], (*options.wrap)[1]};
    for (MapSource& source : material.maps) apply_to_map(options, source, notes);
  }
  for (const MapValue& weight : options.loss_weights) {
    for_selected("--weight", weight.selector, materials,
                 [&](Map&, Channel& channel) { channel.loss_weight = weight.value; });
  }
  for (const MapValue& floor : options.min_psnrs) {
    for_selected("--min-psnr", floor.selector, materials,
                 [&](Map& map, Channel&) { map.min_psnr = floor.value; });
  }
  for (const std::string& selector : options.plain) {
    for_selected("--plain", selector, materials, [](Map& map, Channel&) { map.plain = true; });
  }
}

}  // namespace weft
