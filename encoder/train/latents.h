#pragma once

#include <span>

#include "encoder/math/matrix.h"
#include "encoder/train/class_market.h"

namespace weft::encoder {

// One grid's fields in training, as [y][x][field] in units of levels.
struct LatentGrid {
  // `tied` sides wrap, so their last records are their first.
  LatentGrid(const container::GridShape& of, const container::GridLayout& placed,
             std::array<bool, 2> tied_sides);

  // The index of a record's first field. A record past the edge is the one at the edge.
  [[nodiscard]] size_t at(int x, int y) const {
    return (static_cast<size_t>(resolve(y, layout.height, tied[1])) * layout.width +
            resolve(x, layout.width, tied[0])) *
           fields;
  }
  [[nodiscard]] bool tiled() const { return !classes.of_tiles.empty(); }
  // How many fields, from the first, a tile's own records hold.
  [[nodiscard]] int held_fields(size_t tile) const {
    return tiled() ? classes.planes_of(tile) * grid[0].slots : fields;
  }
  // For a tiled grid. A tile on the edge has room for records that the grid does not store.
  [[nodiscard]] int tiles_across() const { return (layout.width + kTileSide - 2) / kTileSide; }
  [[nodiscard]] bool stores(size_t tile, int record) const {
    return column_of(tile, record) + 1 < layout.width && row_of(tile, record) + 1 < layout.height;
  }
  [[nodiscard]] size_t in_tile(size_t tile, int record) const {
    return at(column_of(tile, record), row_of(tile, record));
  }

  // Gives `levels` its size, if it has been taken away.
  void make_levels();
  // Rounds to levels, and writes the planes into a tier's data.
  void pack(std::span<uint8_t> tier_data) const;
  // The same for a tiled grid, with its table.
  void pack_tiles(const container::TileLayout& tiles, std::span<uint8_t> tier_data) const;

  container::GridShape grid;
  container::GridLayout layout;
  std::array<bool, 2> tied;
  int fields;
  std::vector<float> tops;  // Each field's highest level.
  // Padded to a multiple of kRowMultiple records. Not Floats, whose allocator keeps what is freed.
  std::vector<float> levels;
  TierClasses classes{};  // Of a tiled grid. The network sees 0 for a field that its tile lacks.

 private:
  [[nodiscard]] int column_of(size_t tile, int record) const {
    return static_cast<int>(tile % tiles_across()) * kTileSide + record % kTileSide;
  }
  [[nodiscard]] int row_of(size_t tile, int record) const {
    return static_cast<int>(tile / tiles_across()) * kTileSide + record / kTileSide;
  }
  static int resolve(int index, int count, bool wraps) {
    return index < count - 1 ? index : wraps ? 0 : count - 1;
  }
};

struct TierLatents {
  LatentGrid fine;
  LatentGrid coarse;
};

// A start from the material's principal components: of local means for the coarse grids, and of
// what those leave for the fine ones.
[[nodiscard]] std::vector<TierLatents> initial_latents(const TrainingSet& set, const container::Shape& shape,
                                                       uint32_t seed);

}  // namespace weft::encoder
