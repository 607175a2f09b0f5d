#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <nlohmann/json.hpp>

#include "formats/manifest/labels.h"
#include "formats/manifest/manifest.h"
#include "material/channels.h"
#include "material/roles.h"

namespace weft {
namespace {

using OrderedJson = nlohmann::ordered_json;

// 0.3, not 0.30000001192092896.
double as_typed(float value) {
  const std::string text = fmt::format("{}", value);
  double shortest = 0;
  std::from_chars(text.data(), text.data() + text.size(), shortest);
  return shortest;
}

OrderedJson semantics_of(const std::vector<Channel>& channels) {
  OrderedJson semantics = OrderedJson::object();
  for (size_t first = 0, end = 1; first < channels.size(); first = end++) {
    const Role role = channels[first].role;
    while (end < channels.size() && channels[end].role == role) ++end;
    const auto* label = std::find_if(std::begin(kManifestLabels), std::end(kManifestLabels),
                                     [&](const auto& known) { return known.second == role; });
    const OrderedJson run = kChannelLetters.substr(first, end - first);
    OrderedJson& runs = semantics[std::string(label->first)];
    runs = runs.is_null() ? run : OrderedJson::array({runs, run});
  }
  return semantics;
}

OrderedJson image_entry(const ManifestTexture& texture) {
  OrderedJson entry;
  entry["fileName"] = texture.file_name;
  if (texture.model_image) entry["modelImage"] = *texture.model_image;
  if (!texture.layer.empty()) entry["layer"] = texture.layer;
  entry["name"] = texture.map.name;
  entry["channelSwizzle"] = texture.swizzle;
  if (texture.mip > 0) entry["mipLevel"] = texture.mip;
  if (texture.flip) entry["verticalFlip"] = true;
  return entry;
}

void add_settings(const ManifestTexture& texture, OrderedJson& entry) {
  const Map& map = texture.map;
  const std::vector<Channel>& channels = map.channels;
  entry["isSRGB"] =
      std::any_of(channels.begin(), channels.end(), [](const Channel& channel) { return channel.srgb; });
  entry["semantics"] = semantics_of(channels);
  if (map.normal_convention != NormalConvention::none)
    entry["normalConvention"] = normal_convention_name(map.normal_convention);
  if (texture.object_space) entry["normalConvention"] = "object";
  if (has_role(channels, Role::opacity))
    entry["alphaCutoff"] = map.alpha_cutoff ? OrderedJson(as_typed(*map.alpha_cutoff)) : OrderedJson(false);
  if (std::any_of(channels.begin(), channels.end(),
                  [](const Channel& channel) { return channel.loss_weight != 1; })) {
    for (const Channel& channel : channels)
      entry["lossFunctionScale"].push_back(as_typed(channel.loss_weight));
  }
  if (!map.block_format.empty()) entry["bcFormat"] = map.block_format;
  if (map.keep_blocks) entry["keepBcn"] = true;
  if (texture.nearest) entry["nearest"] = true;
  if (map.plain) entry["plain"] = true;
  if (map.min_psnr) entry["minPsnr"] = as_typed(*map.min_psnr);
}

OrderedJson material_object(const ManifestMaterial& material) {
  OrderedJson object;
  object["name"] = material.name;
  object["width"] = material.width;
  object["height"] = material.height;
  for (const std::optional<Wrap> wrap : material.wrap)
    object["wrap"].push_back(wrap_name(wrap.value_or(Wrap::clamp)));
  if (material.bpp) object["bpp"] = *material.bpp;
  if (material.psnr) object["psnr"] = *material.psnr;
  if (material.discard_hidden) object["discardHidden"] = true;
  for (const ManifestTexture& texture : material.textures) {
    OrderedJson entry = image_entry(texture);
    if (texture.mip == 0) add_settings(texture, entry);
    object["textures"].push_back(std::move(entry));
  }
  return object;
}

}  // namespace

std::string manifest_text(const std::vector<ManifestMaterial>& materials) {
  OrderedJson list;
  for (const ManifestMaterial& material : materials) list.push_back(material_object(material));
  try {
    return (list.size() == 1 ? list.front() : OrderedJson{{"materials", list}}).dump(2) + "\n";
  } catch (const OrderedJson::type_error&) {
    refuse(materials.front().name, "a manifest cannot hold a file name that is not UTF-8; rename the file");
  }
}

}  // namespace weft
