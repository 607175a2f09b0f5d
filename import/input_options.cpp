#include "import/input_options.h"

#include "material/roles.h"

namespace weft {
namespace {

// Calls `change(map, channel)` for every channel that the selector picks. Returns whether there is any.
template <class Change>
bool for_selected(const std::string& selector, std::span<MaterialSource> materials, Change change) {
  const std::optional<Role> role = parse_role(selector);
  const std::string wanted = lower_case(selector);
  bool found = false;
  for (MaterialSource& material : materials) {
    for (MapSource& source : material.maps) {
      const bool named = lower_case(source.map.name) == wanted ||
                         lower_case(source.levels.front().image.file.filename().string()) == wanted;
      for (Channel& channel : source.map.channels) {
        if (named || channel.role == role) change(source.map, channel);
        found = found || named || channel.role == role;
      }
    }
  }
  return found;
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

std::vector<SelectorUse> apply_options(const InputOptions& options, std::span<MaterialSource> materials,
                                       Notes& notes) {
  for (MaterialSource& material : materials) {
    material.strict = options.strict;
    material.conventions = options.conventions;
    material.discard_hidden = material.discard_hidden || options.discard_hidden;
    if (options.wrap) material.wrap = {(*options.wrap)[0], (*options.wrap)[1]};
    for (MapSource& source : material.maps) apply_to_map(options, source, notes);
  }
  std::vector<SelectorUse> uses;
  const auto select = [&](const char* option, const std::string& selector, auto change) {
    uses.push_back({option, selector, for_selected(selector, materials, change)});
  };
  for (const MapValue& weight : options.loss_weights)
    select("--weight", weight.selector, [&](Map&, Channel& channel) { channel.loss_weight = weight.value; });
  for (const MapValue& floor : options.min_psnrs)
    select("--min-psnr", floor.selector, [&](Map& map, Channel&) { map.min_psnr = floor.value; });
  for (const std::string& selector : options.plain)
    select("--plain", selector, [](Map& map, Channel&) { map.plain = true; });
  for (const KeptMap& kept : options.kept) {
    select("--keep-bcn", kept.selector, [&](Map& map, Channel&) {
      map.keep_blocks = true;
      if (!kept.format.empty()) map.block_format = kept.format;
    });
  }
  return uses;
}

}  // namespace weft
