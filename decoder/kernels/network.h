#pragma once

#include "formats/container/weights.h"

namespace weft::decoder {

// One tier's grids with their weights.
struct TierNetwork {
  const container::Shape* shape = nullptr;
  const container::WeightLayout* layout = nullptr;
  const uint8_t* weights = nullptr;
  const uint8_t* latents = nullptr;
  container::GridLayout fine;
  container::GridLayout coarse;
  const uint8_t* prepared = nullptr;  // The weights as the material's vector kernel wants them.
};

// The record at one corner of the cell (x, y) of a grid.
[[nodiscard]] inline const uint8_t* corner_record(const uint8_t* latents, const container::GridShape& grid,
                                                  const container::GridLayout& layout, int plane, int x,
                                                  int y, int corner) {
  const size_t record = static_cast<size_t>(y + corner / 2) * layout.width + x + corner % 2;
  return latents + layout.offsets[plane] + record * grid[plane].bytes;
}

}  // namespace weft::decoder
