#include "encoder/train/plateaus.h"

#include <map>

namespace weft::encoder {
namespace {

using container::kCellSide;

// A common code fills this share of all cells.
constexpr double kLeastPlateauShare = 0.03;
constexpr size_t kCountedTiles = 2048;
constexpr int kMargin = kCellSide;
constexpr int kWindow = kTileTexels + 2 * kMargin;

// A bit for each cell whose texels all have one code.
unsigned flat_cells(const TrainingSet& set, size_t tile, int output) {
  const uint16_t* first = set.codes(tile, 0) + output * kTileCells;
  std::array<uint16_t, kTileCells> changes{};
  for (int position = 1; position < container::Position::first(1); ++position) {
    const uint16_t* codes = set.codes(tile, position) + output * kTileCells;
    for (int cell = 0; cell < kTileCells; ++cell) changes[cell] |= codes[cell] ^ first[cell];
  }
  unsigned flat = 0;
  for (int cell = 0; cell < kTileCells; ++cell) flat |= (changes[cell] == 0 ? 1U : 0U) << cell;
  return flat;
}

// Adds the texels that lie amid `code`.
void add_interior(const TrainingSet& set, TrainingTile tile, int output, uint16_t code,
                  Plateaus::TileMask& mask) {
  std::array<uint32_t, kWindow> rows{};
  for (int y = 0; y < kWindow; ++y) {
    uint32_t same = 0;
    for (int x = 0; x < kWindow; ++x) {
      const uint16_t* texel = set.texel(set.tiers[tile.tier], tile.x * kTileTexels + x - kMargin,
                                        tile.y * kTileTexels + y - kMargin);
      same |= (texel[output * kTileCells] == code ? 1U : 0U) << x;
    }
    rows[y] = same;
    for (int shift = 1; shift <= 2 * kMargin; ++shift) rows[y] &= same >> shift;
  }
  for (int y = 0; y < kTileTexels; ++y) {
    uint32_t interior = rows[y];
    for (int below = 1; below <= 2 * kMargin; ++below) interior &= rows[y + below];
    mask[y] |= static_cast<uint16_t>(interior);
  }
}

}  // namespace

Plateaus::Plateaus(const TrainingSet& set) : set_(set), codes_(set.outputs) {
  const size_t tiles = set.tiers.front().tile_count;
  for (int o = 0; o < set.outputs; ++o) {
    std::map<uint16_t, int> counts;
    int cells = 0;
    // An odd step, so that the sample does not keep to a few columns.
    for (size_t tile = 0; tile < tiles; tile += tiles / kCountedTiles | 1, cells += kTileCells) {
      const unsigned flat = flat_cells(set, tile, o);
      for (int cell = 0; cell < kTileCells; ++cell) {
        if ((flat >> cell & 1) != 0) ++counts[set.codes(tile, 0)[o * kTileCells + cell]];
      }
    }
    for (const auto& [code, count] : counts) {
      if (count >= kLeastPlateauShare * cells) codes_[o].push_back(code);
    }
  }
}

Plateaus::TileMask Plateaus::in_tile(size_t tile, int output) const {
  TileMask mask{};
  const unsigned flat = codes_[output].empty() ? 0 : flat_cells(set_, tile, output);
  const uint16_t* first = set_.codes(tile, 0) + output * kTileCells;
  for (const uint16_t code : codes_[output]) {
    bool found = false;
    for (int cell = 0; cell < kTileCells; ++cell) found |= (flat >> cell & 1) != 0 && first[cell] == code;
    if (found) add_interior(set_, set_.tiles[tile], output, code, mask);
  }
  return mask;
}

}  // namespace weft::encoder
