#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "material/roles.h"
#include "pipeline/inspect/inspect.h"

namespace weft {
namespace {

using Json = nlohmann::json;

// Null for a map that a conversion made.
const LevelSource* source_of(const Map& map, const LoadedMaterial& loaded) {
  for (const MapSource& source : loaded.settled.maps) {
    if (source.map.name == map.name && source.map.channels.size() >= map.channels.size())
      return &source.levels.front();
  }
  return nullptr;
}

size_t channel_count(const Material& material) {
  size_t count = 0;
  for (const Map& map : material.maps) count += map.channels.size();
  return count;
}

std::string_view sample_name(const Map& map) {
  const SampleType type = map.levels.front().type();
  return type == SampleType::u8 ? "8-bit" : type == SampleType::u16 ? "16-bit" : "float";
}

std::string_view kind_name(Note::Kind kind) {
  return kind == Note::Kind::decision ? "decision" : kind == Note::Kind::warning ? "warning" : "guess";
}

std::string map_details(const Map& map, const LevelSource* source) {
  std::string text = fmt::format("{} x {} {}", map.channels.size(), sample_name(map),
                                 map.channels.front().srgb ? "sRGB" : "linear");
  if (source != nullptr)
    text += fmt::format(", from {} of {}x{} {}", source->swizzle, source->info.width, source->info.height,
                        source->info.format);
  if (map.normal_convention != NormalConvention::none)
    text += fmt::format(", {}", normal_convention_name(map.normal_convention));
  if (map.alpha_cutoff) text += fmt::format(", cut-out at {}", *map.alpha_cutoff);
  if (map.handmade_mips) text += ", hand-made mips";
  if (map.plain) text += ", plain";
  if (map.keep_blocks) text += ", kept as BCn";
  if (map.min_psnr) text += fmt::format(", at least {} dB", *map.min_psnr);
  std::vector<float> weights;
  weights.reserve(map.channels.size());
  for (const Channel& channel : map.channels) weights.push_back(channel.loss_weight);
  if (std::any_of(weights.begin(), weights.end(), [](float weight) { return weight != 1; }))
    text += fmt::format(", weights {}", fmt::join(weights, " "));
  return text;
}

std::string material_text(const LoadedMaterial& loaded) {
  const Material& material = loaded.material;
  std::string text =
      fmt::format("{}: {}x{}, {} mips, {} channels, {} across, {} down\n", material.name, material.width,
                  material.height, mip_count(material.width, material.height), channel_count(material),
                  wrap_name(material.wrap[0]), wrap_name(material.wrap[1]));
  if (loaded.unmapped_share)
    text += fmt::format("  {:.1f}% of texels are dropped as unmapped\n", 100 * *loaded.unmapped_share);
  size_t name_width = 0;
  size_t roles_width = 0;
  for (const Map& map : material.maps) {
    name_width = std::max(name_width, map.name.size());
    roles_width = std::max(roles_width, describe_roles(map.channels).size());
  }
  for (const Map& map : material.maps) {
    text += fmt::format("  {:{}}  {:{}}  {}\n", map.name, name_width, describe_roles(map.channels),
                        roles_width, map_details(map, source_of(map, loaded)));
  }
  return text;
}

Json map_json(const Map& map, const LevelSource* source) {
  Json object = {
      {"name", map.name},   {"role", describe_roles(map.channels)}, {"samples", sample_name(map)},
      {"plain", map.plain}, {"keep_bcn", map.keep_blocks},          {"handmade_mips", map.handmade_mips}};
  for (const Channel& channel : map.channels) {
    object["channels"].push_back(
        {{"role", role_name(channel.role)}, {"srgb", channel.srgb}, {"loss_weight", channel.loss_weight}});
  }
  if (source != nullptr) {
    object["source"] = {{"file", source->image.label()},
                        {"format", source->info.format},
                        {"width", source->info.width},
                        {"height", source->info.height},
                        {"channels", source->swizzle}};
  }
  if (map.normal_convention != NormalConvention::none)
    object["normal_convention"] = normal_convention_name(map.normal_convention);
  if (map.alpha_cutoff) object["alpha_cutoff"] = *map.alpha_cutoff;
  if (map.min_psnr) object["min_psnr"] = *map.min_psnr;
  if (!map.block_format.empty()) object["block_format"] = map.block_format;
  return object;
}

Json material_json(const LoadedMaterial& loaded) {
  const Material& material = loaded.material;
  Json object = {{"name", material.name},
                 {"width", material.width},
                 {"height", material.height},
                 {"mips", mip_count(material.width, material.height)},
                 {"channels", channel_count(material)},
                 {"discard_hidden", material.discard_hidden}};
  for (const Wrap wrap : material.wrap) object["wrap"].push_back(wrap_name(wrap));
  if (loaded.unmapped_share) object["unmapped_share"] = *loaded.unmapped_share;
  if (material.bpp) object["bpp"] = *material.bpp;
  if (material.psnr) object["psnr"] = *material.psnr;
  for (const Map& map : material.maps) object["maps"].push_back(map_json(map, source_of(map, loaded)));
  return object;
}

}  // namespace

std::string inspection_text(const Inspection& inspection) {
  std::string text;
  for (const LoadedMaterial& loaded : inspection.materials) text += material_text(loaded) + "\n";
  for (const Note& note : inspection.notes.all)
    text += fmt::format("{:8}  {}: {}\n", kind_name(note.kind), note.subject, note.text);
  if (!inspection.written.empty()) text += fmt::format("wrote {} files\n", inspection.written.size());
  return text;
}

std::string inspection_json(const Inspection& inspection, const std::vector<std::string>& warnings) {
  Json object = {{"notes", Json::array()}, {"warnings", warnings}, {"written", Json::array()}};
  for (const LoadedMaterial& loaded : inspection.materials)
    object["materials"].push_back(material_json(loaded));
  for (const Note& note : inspection.notes.all) {
    object["notes"].push_back(
        {{"kind", kind_name(note.kind)}, {"subject", note.subject}, {"text", note.text}});
    if (note.code != NoteCode::none) object["notes"].back()["code"] = code_name(note.code);
  }
  object["unused"] = Json::array();
  for (const UnusedImage& image : inspection.notes.unused)
    object["unused"].push_back({{"file", image.file.string()}, {"reason", image.reason}});
  for (const std::filesystem::path& file : inspection.written) object["written"].push_back(file.string());
  if (!inspection.manifest.empty()) object["manifest"] = Json::parse(inspection.manifest);
  return object.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace weft
