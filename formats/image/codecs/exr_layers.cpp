#include "formats/image/codecs/exr_layers.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "formats/image/image_codec.h"
#include "material/roles.h"

namespace weft {
namespace {

// The channel "diffuse.R" is in the layer "diffuse". One with no dot is in a layer named for its part.
struct ExrLayer {
  int part = 0;
  std::string name;
  std::vector<std::string> channels;
};

std::string last_exr_word(const std::string& name) { return lower_case(name.substr(name.rfind('.') + 1)); }

std::vector<ExrLayer> exr_layers(std::span<const ExrPart> parts) {
  std::vector<ExrLayer> layers;
  for (size_t p = 0; p < parts.size(); ++p) {
    std::map<std::string, std::vector<std::string>> by_prefix;
    for (const std::string& channel : parts[p].channels)
      by_prefix[channel.substr(0, channel.rfind('.') + 1)].push_back(channel);
    for (auto& [prefix, channels] : by_prefix) {
      layers.push_back({static_cast<int>(p),
                        prefix.empty() ? parts[p].name : prefix.substr(0, prefix.size() - 1),
                        std::move(channels)});
    }
  }
  return layers;
}

std::string find_exr_channel(const ExrLayer& layer, std::string_view letter, std::string_view word = {}) {
  const auto found = std::ranges::find_if(layer.channels, [&](const std::string& channel) {
    return last_exr_word(channel) == letter || (!word.empty() && last_exr_word(channel) == word);
  });
  return found == layer.channels.end() ? "" : *found;
}

// Empty if no channel has a usual name.
std::vector<std::string> usual_channels(const ExrLayer& layer) {
  std::vector<std::string> picked = {find_exr_channel(layer, "r", "red"),
                                     find_exr_channel(layer, "g", "green"),
                                     find_exr_channel(layer, "b", "blue")};
  if (std::ranges::count(picked, "") == 3) {
    picked = {find_exr_channel(layer, "x"), find_exr_channel(layer, "y"), find_exr_channel(layer, "z")};
    // Z beside grey is a depth, not part of a vector.
    if (picked[0].empty() && !picked[1].empty()) picked[2].clear();
  }
  if (std::ranges::count(picked, "") >= 2) std::erase(picked, "");
  const std::string alpha = find_exr_channel(layer, "a", "alpha");
  if (!alpha.empty() && !picked.empty()) picked.push_back(alpha);
  return picked;
}

// Lower is likelier to be the picture.
int layer_rank(const ExrLayer& layer) {
  constexpr std::string_view kMainNames[] = {"combined", "beauty", "rgba", "rgb", "color", "colour", "c"};
  const std::vector<std::string> usual = usual_channels(layer);
  if (usual.empty() || last_exr_word(usual.front()) == "z") return 3;
  if (layer.name.empty()) return 0;
  return std::ranges::count(kMainNames, last_exr_word(layer.name)) > 0 ? 1 : 2;
}

std::string exr_name_list(std::vector<std::string> names) {
  constexpr size_t kMostListed = 24;
  if (names.size() > kMostListed) {
    names[kMostListed - 1] = fmt::format("and {} more", names.size() - kMostListed + 1);
    names.resize(kMostListed);
  }
  std::string text = fmt::format("{}", fmt::join(names, ", "));
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < 0x20; }, '?');
  return text;
}

// What a manifest would write to get it.
void add_layer_names(const ExrLayer& layer, std::vector<std::string>& names) {
  if (layer.name.empty()) names.insert(names.end(), layer.channels.begin(), layer.channels.end());
  if (!layer.name.empty()) names.push_back(layer.name);
}

ExrLayer named_layer(std::vector<ExrLayer> layers, std::span<const ExrPart> parts, std::string_view wanted) {
  std::vector<std::string> names;
  std::vector<ExrLayer> singles;
  for (const ExrLayer& layer : layers) {
    add_layer_names(layer, names);
    for (const std::string& channel : layer.channels) singles.push_back({layer.part, channel, {channel}});
  }
  // In order: a layer or a channel in full, one after its part's name, the end of either, and a part alone.
  layers.insert(layers.end(), singles.begin(), singles.end());
  const auto closeness = [&](const ExrLayer& layer) {
    const std::string& part = parts[layer.part].name;
    if (layer.name == wanted || part + "." + layer.name == wanted) return 3;
    if (("." + lower_case(layer.name)).ends_with("." + lower_case(wanted))) return 2;
    return part == wanted && &layer < &layers[layers.size() - singles.size()] ? 1 : 0;
  };
  const auto best = std::ranges::max_element(layers, {}, closeness);
  const bool found = closeness(*best) > 0;
  if (found && std::ranges::count(layers, closeness(*best), closeness) == 1) return *best;
  throw std::runtime_error(fmt::format("has {} \"{}\"; name one of {}",
                                       found ? "more than one layer called" : "no layer", wanted,
                                       exr_name_list(names)));
}

}  // namespace

ExrChoice choose_exr_channels(std::span<const ExrPart> parts, std::string_view wanted) {
  const std::vector<ExrLayer> layers = exr_layers(parts);
  if (layers.empty()) throw_damaged("EXR", "it has no channels");
  const ExrLayer layer =
      wanted.empty() ? *std::ranges::min_element(layers, {}, layer_rank) : named_layer(layers, parts, wanted);
  if (!find_exr_channel(layer, "ry", "by").empty()) throw_unsupported("EXR in luminance and chroma");
  ExrChoice choice{layer.part, usual_channels(layer), ""};
  if (choice.channels.empty()) {
    choice.channels = layer.channels;
    // A pair is red and green, not grey and alpha.
    choice.channels.resize(layer.channels.size() == 2 ? 3 : std::min<size_t>(layer.channels.size(), 4));
  }
  std::vector<std::string> rest;
  for (const std::string& channel : layer.channels) {
    if (std::ranges::count(choice.channels, channel) == 0) rest.push_back(channel);
  }
  for (const ExrLayer& other : layers) {
    if (wanted.empty() && (other.part != layer.part || other.channels != layer.channels))
      add_layer_names(other, rest);
  }
  if (!rest.empty()) {
    choice.ignored =
        fmt::format("{} is read, which leaves out {}; a manifest's \"layer\" names the one to read",
                    layer.name.empty() ? "its main picture" : "its layer " + exr_name_list({layer.name}),
                    exr_name_list(rest));
  }
  return choice;
}

}  // namespace weft
