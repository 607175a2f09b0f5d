// Which BCn format suits a map, and where its channels go.
#pragma once

#include "formats/bcn/formats.h"
#include "formats/container/model.h"
#include "weft/transcode.h"

namespace weft::decoder {

// Whether BC6H suits the channel better than its codes do.
[[nodiscard]] bool is_high_range(const container::StoredChannel& channel);
// Whether the map is a normal whose Z follows from its X and Y.
[[nodiscard]] bool is_tangent_normal(const container::Model& model, int map);

// As weft_get_map_texture, but blind to what the file keeps.
[[nodiscard]] weft_texture map_texture(const container::Model& model, int map, uint32_t format);

// The least 8-bit alpha that BC1 keeps opaque.
[[nodiscard]] int alpha_threshold(const container::Model& model, const weft_texture& texture);

}  // namespace weft::decoder
