#pragma once

#include "decoder/kernels/prepared.h"

namespace weft::decoder {

// One tier's grids with their weights.
struct TierNetwork {
  const container::Shape* shape = nullptr;
  const container::WeightLayout* layout = nullptr;
  const uint8_t* weights = nullptr;
  const uint8_t* latents = nullptr;
  container::GridLayout fine;
  container::GridLayout coarse;
  const PreparedSet* prepared = nullptr;  // For the material's vector kernel.
  // For a tiled shape.
  container::ClassTable classes{};
  int tiles_across = 0;
};

// A record of a tiled grid. Its bytes lie container::kSliceBytes apart.
struct TiledRecord {
  const uint8_t* first = nullptr;
  int planes = 0;
};

// The records at the corners of the square of `side` cells that starts with the cell (x, y).
[[nodiscard]] std::array<TiledRecord, container::kCorners> tiled_corners(const TierNetwork& network, int x,
                                                                         int y, int side = 1);

// The record at one corner of the cell (x, y) of a grid.
[[nodiscard]] inline const uint8_t* corner_record(const uint8_t* latents, const container::GridShape& grid,
                                                  const container::GridLayout& layout, int plane, int x,
                                                  int y, int corner) {
  const size_t record = static_cast<size_t>(y + corner / 2) * layout.width + x + corner % 2;
  return latents + layout.offsets[plane] + record * grid[plane].bytes;
}

}  // namespace weft::decoder
