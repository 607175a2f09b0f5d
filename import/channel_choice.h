// Works out from a map's texels which of its file's channels hold something.
#pragma once

#include <string>
#include <vector>

#include "formats/notes.h"
#include "material/material.h"

namespace weft {

// Whether a map of this role should be grey.
[[nodiscard]] bool holds_one_number(Role role);
// Lossy formats tint grey a little.
[[nodiscard]] bool is_grey_or_tinted(const Image& image);

// `channels` describes R, G, B and A of `images`, which are one map's supplied levels. Narrows it to
// the channels worth keeping, and returns their letters.
[[nodiscard]] std::string choose_channels(const std::vector<Image>& images, std::vector<Channel>& channels,
                                          std::string_view subject, Notes& notes);

// Makes them constant. `map.levels` holds just the supplied levels.
void fill_unused_channels(Map& map);

}  // namespace weft
