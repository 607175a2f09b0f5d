// Turns a model's materials into distinct sets of textures.
#include <fmt/core.h>

#include <algorithm>
#include <functional>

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
  std::string opaque_material;                // One that does not read it, if there is any.
};

// Why two slots cannot be in one set, or empty if they can.
std::string_view difference_between(const TextureSlot& slot, const TextureSlot& other) {
  if (slot.texture.coordinates != other.texture.coordinates) return "has other texture coordinates";
  if (slot.texture.wrap != other.texture.wrap) return "has other wrap modes";
  return slot.second_workflow != other.second_workflow ? "is of another workflow" : "";
}

std::vector<Slots> group_by_sampling(const Slots& slots) {
  std::vector<Slots> groups;
  for (const TextureSlot& slot : slots) {
    const auto same = std::find_if(groups.begin(), groups.end(), [&](const Slots& group) {
      return difference_between(slot, group.front()).empty();
    });
    (same != groups.end() ? *same : groups.emplace_back()).push_back(slot);
  }
  return groups;
}

std::string without_texture(const std::string& slot) { return slot.substr(0, slot.rfind("Texture")); }

bool is_color(const TextureSlot& slot) { return slot.roles[0] == Role::color; }

bool alpha_shows(const Slots& slots) { return is_color(slots.front()) && slots.front().texture.alpha_shows; }

// Mirroring never puts opposite edges side by side.
Wrap wrap_of(const Slots& slots, size_t axis) {
  return slots.front().texture.wrap[axis] == GltfWrap::repeat ? Wrap::repeat : Wrap::clamp;
}

// Two slots share a map if they read one image and do not read a channel in two ways.
bool can_share(const TextureSlot& slot, const TextureSlot& earlier, const Map& map) {
  if (slot.image != earlier.image || slot.core != earlier.core ||
      slot.texture.nearest != earlier.texture.nearest)
    return false;
  for (size_t c = 0; c < 4; ++c) {
    const Channel& held = map.channels[c];
    if (slot.roles[c] == Role::unused || held.role == Role::unused) continue;
    if (slot.roles[c] != held.role || (c < 3 && slot.srgb != held.srgb)) return false;
  }
  return true;
}

class SetFinder {
 public:
  SetFinder(GltfModel& model, const AlphaTest& has_alpha, Notes& notes)
      : model_(model), has_alpha_(has_alpha), notes_(notes) {}

  void add_material(size_t index, const GltfMaterial& material) {
    const std::string name = material.name.empty()
                                 ? fmt::format("{}_material{}", model_.file.stem().string(), index)
                                 : material.name;
    const std::vector<Slots> groups = group_by_sampling(find_slots(material, notes_));
    if (groups.empty()) notes_.decide(name, "skipped: it has no textures");
    for (const Slots& group : groups) {
      const bool first = &group == &groups.front();
      const size_t set =
          find_or_add_set(group, first ? name : name + "_" + without_texture(group.front().name));
      if (!first) {
        notes_.warn(
            NoteCode::split_material, name,
            fmt::format("its {} {}, so it goes in a file of its own, {}", group.front().name,
                        difference_between(group.front(), groups.front().front()), sets_[set].material.name));
      }
      if (alpha_shows(group)) {
        sets_[set].cutoffs.push_back(group.front().texture.alpha_cutoff);
      } else {
        sets_[set].opaque_material = name;
      }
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
  size_t find_or_add_set(const Slots& slots, const std::string& name) {
    std::string key = fmt::format("{} {}", wrap_name(wrap_of(slots, 0)), wrap_name(wrap_of(slots, 1)));
    for (const TextureSlot& slot : slots)
      key += fmt::format(" {}={},{}", slot.name, slot.image, slot.texture.nearest);
    const auto [entry, added] = by_textures_.try_emplace(key, sets_.size());
    if (added) {
      sets_.push_back(make_set(slots, name));
    } else {
      notes_.decide(name, fmt::format("has the same textures as {}, and shares its file",
                                      sets_[entry->second].material.name));
    }
    return entry->second;
  }

  TextureSet make_set(const Slots& slots, const std::string& name) {
    if (slots.size() > kMaxMaterialChannels)
      refuse(name, fmt::format("has more than {} textures", kMaxMaterialChannels));
    TextureSet set;
    set.material.name = name;
    set.material.names_are_fixed = true;
    set.material.wrap = {wrap_of(slots, 0), wrap_of(slots, 1)};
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

  const ImageSource& image_of(const TextureSlot& slot) {
    auto image = images_.find(slot.image);
    if (image == images_.end()) image = images_.emplace(slot.image, model_image(model_, slot.image)).first;
    return image->second;
  }

  MapSource make_map(const TextureSlot& slot, const std::string& set_name) {
    const ImageSource& image = image_of(slot);
    std::filesystem::path name = image.model_image
                                     ? model_image_name(model_, slot.image)
                                     : with_forward_slashes(percent_decode(image.file.string()));
    if (name.empty()) name = set_name + "_" + without_texture(slot.name);
    const bool is_file_name = !image.model_image || has_image_extension(name);
    MapSource source =
        make_map_source((is_file_name ? name.stem() : name).string(), image, whole_image_roles(Role::unused));
    source.map.channels[3].role = Role::unused;
    source.cutoff_known = true;
    source.nearest = slot.texture.nearest;
    return source;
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
    if (!set.cutoffs.empty() && !set.opaque_material.empty() &&
        has_alpha_(set.material.maps.front().levels.front().image)) {
      notes_.warn(
          NoteCode::shared_alpha, set.opaque_material,
          "is opaque, but shares its textures with a material that is not, so their mips lose the colours "
          "that alpha hides; give it a copy of the colour image");
    }
    if (std::adjacent_find(set.cutoffs.begin(), set.cutoffs.end(), std::not_equal_to()) !=
        set.cutoffs.end()) {
      notes_.warn(NoteCode::shared_alpha, set.material.name,
                  "is shared by materials that treat alpha differently; its mips follow the first cutoff");
    }
  }

  void bind(size_t material, size_t set, const Slots& slots) {
    SetBinding& binding = model_.bindings.emplace_back(SetBinding{material, set, {}, {}, {}});
    for (size_t i = 0; i < slots.size(); ++i) {
      binding.slots.push_back(slots[i].name);
      if (i == 0 || slots[i].texture.motion != slots[0].texture.motion)
        binding.samplings.push_back(slots[i].texture);
      const size_t map = sets_[set].map_of_slot.at(i);
      const bool second_color = is_color(slots[i]) && map > 0;
      if (!slots[i].core || second_color) binding.maps[slots[i].name] = map;
    }
  }

  GltfModel& model_;
  const AlphaTest& has_alpha_;
  Notes& notes_;
  std::vector<TextureSet> sets_;
  std::map<std::string, size_t> by_textures_;
  std::map<size_t, ImageSource> images_;
};

}  // namespace

std::vector<MaterialSource> find_texture_sets(GltfModel& model, const AlphaTest& has_alpha, Notes& notes) {
  SetFinder finder(model, has_alpha, notes);
  size_t index = 0;
  for (const GltfMaterial& material : read_gltf_materials(model, known_slot_names(), notes))
    finder.add_material(index++, material);
  return finder.finish();
}

}  // namespace weft
