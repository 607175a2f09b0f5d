// How the image that a glTF slot expects is put together from a Weft file's maps, whatever their packing and
// conventions.
#pragma once

#include <compare>
#include <map>
#include <optional>

#include "import/gltf/slots.h"
#include "pipeline/weft_file.h"

namespace weft {

struct ChannelOrigin {
  enum class Change { none, invert, rebuild_z };

  int map = 0;
  int channel = 0;  // For a rebuilt Z, that of X.
  Change change = Change::none;

  auto operator<=>(const ChannelOrigin&) const = default;
};

// For R, G, B and A. Those with none are 1.
using ImageRecipe = std::array<std::optional<ChannelOrigin>, 4>;

// `named_maps` is the `maps` of the slot's set. The recipe is empty if the file has nothing for the slot.
[[nodiscard]] ImageRecipe find_recipe(const WeftFile& file, const TextureSlot& slot,
                                      const std::map<std::string, std::string>& named_maps);

// The map of its first channel that has one.
[[nodiscard]] std::optional<int> first_map(const ImageRecipe& recipe);

// One image for two slots that read one map, if they do not clash.
[[nodiscard]] std::optional<ImageRecipe> merged_recipe(const ImageRecipe& a, const ImageRecipe& b);

// `maps` are the file's images at one mip.
[[nodiscard]] Image follow_recipe(const ImageRecipe& recipe, const std::vector<Image>& maps);

}  // namespace weft
