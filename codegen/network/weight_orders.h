// A layer's weights in the order that each kind of product reads them. Matrices follow one another, and
// padding is zeros.
#pragma once

#include <cstdint>
#include <vector>

#include "codegen/graph/split/schedule.h"

namespace weft::codegen::network {

inline constexpr int kTileSide = 16;

[[nodiscard]] constexpr int groups_of(int count, int size) { return (count + size - 1) / size; }
[[nodiscard]] constexpr int rounded_up(int count, int size) { return groups_of(count, size) * size; }

// Throws std::invalid_argument if it is too large for a half.
[[nodiscard]] float rounded_to_half(const split::Dense& layer, float weight);

// A thread works on one panel of outputs at a time. Its width is a multiple of 4, and at most 16.
[[nodiscard]] int panel_width(int outputs);

// Floats, as [panel][input][output in the panel].
[[nodiscard]] std::vector<uint32_t> in_panels(const split::Dense& layer);

// Halves, in the tiles of gpu/warp_rows.h.
[[nodiscard]] std::vector<uint32_t> in_tiles(const split::Dense& layer);

// Halves, as [output][input]. Each row is a multiple of 16 bytes, and each matrix of 64.
[[nodiscard]] std::vector<uint32_t> in_rows(const split::Dense& layer);
[[nodiscard]] int row_halves(const split::Dense& layer);
[[nodiscard]] int matrix_halves(const split::Dense& layer);

}  // namespace weft::codegen::network
