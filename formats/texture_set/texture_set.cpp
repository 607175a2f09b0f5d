#include "formats/texture_set/texture_set.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "formats/json/json.h"

namespace weft {

std::vector<TextureSetLayer> parse_texture_set(FileBytes bytes, const std::string& file, Notes& notes) {
  const Words keys = {"color", "metalness_emissive_roughness", "metalness_emissive_roughness_subsurface",
                      "normal", "heightmap"};
  const JsonValue set = JsonValue::parse(bytes, file, notes).at("minecraft:texture_set");
  for (const std::string& key : set.keys()) {
    if (!is_json_remark(key) && std::ranges::count(keys, key) == 0)
      notes.guess(NoteCode::ignored_key, set.where(), fmt::format("the unknown key \"{}\" is ignored", key));
  }
  std::vector<TextureSetLayer> layers;
  for (size_t kind = 0; kind < keys.size(); ++kind) {
    const std::optional<JsonValue> layer = set.find(keys[kind]);
    if (!layer || layer->is_array() || layer->json().is_number()) continue;
    if (!layer->json().is_string() || layer->text().empty()) layer->expected("an image's name, or a colour");
    if (!layer->text().starts_with('#'))
      layers.push_back({static_cast<TextureSetLayer::Kind>(kind), layer->where(), layer->text()});
  }
  return layers;
}

}  // namespace weft
