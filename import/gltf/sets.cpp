// Turns a model's materials into distinct sets of textures.
#include <fmt/core.h>

#include <algorithm>

#include "formats/gltf/uri.h"
#include "import/gltf/model.h"
#include "import/gltf/slots.h"
#include "material/roles.h"

namespace weft {
namespace {

using Slots = std::vector<TextureSlot>;

struct TextureSet {
  MaterialSource material;
  std::vector<size_t> map_of_slot;
  std::vector<std::optional<float>> cutoffs;  // For each material that reads the alpha. Not set if it blends.
};

std::vector<Slots> group_by_coordinates(const Slots& slots) {
  std::vector<Slots> groups;
  for (const TextureSlot& slot : slots) {
    const auto same = std::find_if(groups.begin(), groups.end(), [&](const Slots& group) {
      return group.front().coordinates == slot.coordinates;
    });
    (same != groups.end() ? *same : groups.emplace_back()).push_back(slot);
  }
  return groups;
}

std::string without_texture(const std::string& slot) { return slot.substr(0, slot.rfind("Texture")); }

// The cutoff applies to the texture's alpha times the material's.
std::optional<float> texture_cutoff(const JsonValue& material) {
  const std::optional<JsonValue> stated = material.find("alphaCutoff");
  double cutoff = stated ? stated->number(0, 1e30) : 0.5;
  const std::optional<JsonValue> pbr = material.find("pbrMetallicRoughness");
  if (const auto factor = pbr ? pbr->find("baseColorFactor") : std::nullopt) {
    cutoff /= std::max(factor->item(3).number(0, 1e30), 1e-9);
  }
  return cutoff > 1e-9 && cutoff <= 1 ? std::optional(static_cast<float>(cutoff)) : std::nullopt;
}

// Two slots share a map if they read one image and do not read a channel in two ways.
bool can_share(const TextureSlot& slot, const TextureSlot& earlier, const Map& map) {
  if (slot.image != earlier.image || slot.core != earlier.core) return false;
  for (size_t c = 0; c < 4; ++c) {
    const Channel& held = map.channels[c];
    if (slot.roles[c] == Role::unused || held.role == Role::unused) continue;
    if (slot.roles[c] != held.role || (c < 3 && slot.srgb != held.srgb)) return false;
  }
  return true;
}

class SetFinder {
 public:
  SetFinder(GltfModel& model, Notes& notes) : model_(model), notes_(notes) {}

  void add_material(size_t index, const JsonValue& material) {
    Slots slots = find_slots(model_.root, material, notes_);
    for (TextureSlot& slot : slots) slot.image = first_image_like(slot.image);
    const std::string name =
        material.text_or("name", fmt::format("{}_material{}", model_.file.stem().string(), index));
    if (slots.empty()) notes_.decide(name, "skipped: it has no textures");
    const std::vector<Slots> groups = group_by_coordinates(slots);
    for (const Slots& group : groups) {
      const bool first = &group == &groups.front();
      const size_t set =
          find_or_add_set(group, first ? name : name + "_" + without_texture(group.front().name));
      if (!first) {
        notes_.warn(name,
                    fmt::format("its {} has other texture coordinates, so it goes in a file of its own, {}",
                                group.front().name, sets_[set].material.name));
      }
      if (group.front().roles[3] == Role::opacity) note_alpha_mode(material, sets_[set]);
      bind(index, set, group);
    }
  }

  std::vector<MaterialSource> finish() {
    std::vector<MaterialSource> materials;
    for (TextureSet& set : sets_) {
      settle_alpha(set);
      materials.push_back(std::move(set.material));
    }
    return materials;
  }

 private:
  // Exporters often list one file or buffer view as several images.
  size_t first_image_like(size_t index) {
    const JsonValue image = model_.root.at("images").item(index);
    if (const std::optional<JsonValue> uri = image.find("uri"))
      return by_uri_.try_emplace(uri->text(), index).first->second;
    return by_view_.try_emplace(image.at("bufferView").index_into(model_.root.at("bufferViews")), index)
        .first->second;
  }

  size_t find_or_add_set(const Slots& slots, const std::string& name) {
    std::string key;
    for (const TextureSlot& slot : slots) key += fmt::format("{}={} ", slot.name, slot.image);
    const auto [entry, added] = by_textures_.try_emplace(key, sets_.size());
    if (added) {
      sets_.push_back(make_set(slots, name));
    } else {
      notes_.decide(name, fmt::format("has the same textures as {}, and shares its file",
                                      sets_[entry->second].material.name));
    }
    // If any use wraps round, the edges must meet.
    for (const TextureSlot& slot : slots) {
      std::array<std::optional<Wrap>, 2>& wrap = sets_[entry->second].material.wrap;
      for (size_t axis = 0; axis < 2; ++axis) wrap[axis] = std::max(wrap[axis], slot.wrap[axis]);
    }
    return entry->second;
  }

  TextureSet make_set(const Slots& slots, const std::string& name) {
    if (slots.size() > kMaxMaterialChannels)
      refuse(name, fmt::format("has more than {} textures", kMaxMaterialChannels));
    TextureSet set;
    set.material.name = name;
    set.material.names_are_fixed = true;
    std::vector<MapSource>& maps = set.material.maps;
    for (size_t i = 0; i < slots.size(); ++i) {
      size_t earlier = 0;
      while (earlier < i && !can_share(slots[i], slots[earlier], maps[set.map_of_slot[earlier]].map))
        ++earlier;
      set.map_of_slot.push_back(earlier < i ? set.map_of_slot[earlier] : maps.size());
      if (earlier == i) maps.push_back(make_map(slots[i], name));
      Map& map = maps[set.map_of_slot[i]].map;
      for (size_t c = 0; c < 4; ++c) {
        if (slots[i].roles[c] != Role::unused) map.channels[c] = {slots[i].roles[c], slots[i].srgb && c < 3};
      }
      if (has_role(map.channels, Role::normal)) map.normal_convention = NormalConvention::opengl;
    }
    return set;
  }

  MapSource make_map(const TextureSlot& slot, const std::string& set_name) {
    auto image = images_.find(slot.image);
    if (image == images_.end()) image = images_.emplace(slot.image, model_image(model_, slot.image)).first;
    std::filesystem::path name = with_forward_slashes(percent_decode(image->second.file.string()));
    if (image->second.model_image) {
      name = model_.root.at("images")
                 .item(slot.image)
                 .text_or("name", set_name + "_" + without_texture(slot.name));
    }
    const bool is_file_name = !image->second.model_image || has_image_extension(name);
    MapSource source = make_map_source((is_file_name ? name.stem() : name).string(), image->second,
                                       whole_image_roles(Role::unused));
    source.map.channels[3].role = Role::unused;
    source.cutoff_known = true;
    return source;
  }

  static void note_alpha_mode(const JsonValue& material, TextureSet& set) {
    const std::optional<JsonValue> stated = material.find("alphaMode");
    const Words modes = {"OPAQUE", "MASK", "BLEND"};
    const std::string_view mode = modes[stated ? stated->choice(modes) : 0];
    if (mode != "OPAQUE") set.cutoffs.push_back(mode == "MASK" ? texture_cutoff(material) : std::nullopt);
  }

  void settle_alpha(TextureSet& set) {
    const auto masked =
        std::find_if(set.cutoffs.begin(), set.cutoffs.end(), [](auto cutoff) { return cutoff.has_value(); });
    for (MapSource& source : set.material.maps) {
      Channel& alpha = source.map.channels[3];
      if (alpha.role != Role::opacity) continue;
      if (set.cutoffs.empty()) alpha.role = Role::unused;
      if (masked != set.cutoffs.end()) source.map.alpha_cutoff = *masked;
    }
    if (std::adjacent_find(set.cutoffs.begin(), set.cutoffs.end(), std::not_equal_to()) !=
        set.cutoffs.end()) {
      notes_.warn(set.material.name,
                  "is shared by materials that treat alpha differently; its mips follow the first cutoff");
    }
  }

  void bind(size_t material, size_t set, const Slots& slots) {
    SetBinding& binding = model_.bindings.emplace_back(SetBinding{material, set, {}, {}});
    for (size_t i = 0; i < slots.size(); ++i) {
      binding.slots.push_back(slots[i].name);
      if (!slots[i].core) binding.maps[slots[i].name] = sets_[set].map_of_slot.at(i);
    }
  }

  GltfModel& model_;
  Notes& notes_;
  std::vector<TextureSet> sets_;
  std::map<std::string, size_t> by_textures_;
  std::map<std::string_view, size_t> by_uri_;
  std::map<size_t, size_t> by_view_;
  std::map<size_t, ImageSource> images_;
};

}  // namespace

std::vector<MaterialSource> find_texture_sets(GltfModel& model, Notes& notes) {
  SetFinder finder(model, notes);
  if (const std::optional<JsonValue> materials = model.root.find("materials")) {
    size_t index = 0;
    for (const JsonValue& material : materials->items()) finder.add_material(index++, material);
  }
  return finder.finish();
}

}  // namespace weft
