// How a material's values become the container's 16-bit codes.
#pragma once

#include <span>

#include "formats/container/model.h"
#include "material/material.h"

namespace weft::encoder {

// The model's size, maps and channels, without a shape or tiers. It points at the material's names.
// Throws std::invalid_argument if the material is incomplete or past the format's limits.
[[nodiscard]] container::Model describe(const Material& material);

// The code nearest to a value.
[[nodiscard]] uint16_t to_code(const container::StoredChannel& channel, float value);

// One row of a map as interleaved codes. `channels` are the map's own.
void read_codes(const Image& image, const container::StoredChannel* channels, int y,
                std::span<uint16_t> codes);

// Writes every channel that the tier holds plain into the tier's data.
void store_plain_channels(const Material& material, const container::Model& model,
                          const container::Tier& tier, std::span<uint8_t> data);

}  // namespace weft::encoder
