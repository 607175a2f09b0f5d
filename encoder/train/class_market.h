// Shares a file's slices among its tiles: each takes the class with the least error plus a price on its
// planes.
#pragma once

#include <span>
#include <vector>

#include "formats/container/class_table.h"

namespace weft::encoder {

struct TierClasses {
  container::ClassPlanes planes{};
  std::vector<uint8_t> of_tiles;  // Row by row.

  [[nodiscard]] int planes_of(size_t tile) const { return planes[of_tiles[tile]]; }
  [[nodiscard]] size_t slices() const;
};

// For each tier, what each of its tiles loses, as a multiple of error_share().
using Bids = std::vector<std::vector<float>>;

struct Allocation {
  std::vector<TierClasses> tiers;
  double error = 0;
};

// Takes at most `slices`, and within a tile's worth of that unless every tile has `most_planes`.
[[nodiscard]] Allocation allocate_slices(const Bids& bids, size_t slices, int most_planes);

}  // namespace weft::encoder
