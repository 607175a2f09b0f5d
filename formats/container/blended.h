// A tiny material has no room for 21 synthesis matrices. Its file leaves them out, and they are then those
// that interpolate each field. Decoders put them back first, so that they need no second way to decode.
#pragma once

#include "formats/container/weights.h"

namespace weft::container {

// A feature of this much stands for a field at its top.
inline constexpr int kBlendedTop = 120;
inline constexpr Rescale kBlendRescale{1, 0, 3};

// Of 64: how much of a feature at `position` comes from `corner`.
[[nodiscard]] constexpr int corner_share(Position position, int corner) {
  const int u = position.centre_x();
  const int v = position.centre_y();
  return (corner % 2 != 0 ? u : 8 - u) * (corner / 2 != 0 ? v : 8 - v);
}

[[nodiscard]] WeightLayout unblended_layout(const Model& model);

// The memory that unblend() needs. 0 unless the shape is blended.
[[nodiscard]] size_t unblended_bytes(const Model& model);

// Makes `model` one that decodes to the same bits and is not blended. Its weight sets move to `memory`.
void unblend(Model& model, uint8_t* memory);

}  // namespace weft::container
