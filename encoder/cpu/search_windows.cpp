#include "encoder/cpu/search_windows.h"

namespace weft::encoder {
namespace {

std::vector<WindowSide> cut_side(int cells, int round) {
  const int tiles = (cells + kTileSide - 1) / kTileSide;
  const int count = (tiles + kWindowSide - 1) / kWindowSide;
  const int shift = round * kWindowSide / 2 + round / 2;
  std::vector<WindowSide> sides(count);
  for (int w = 0; w < count; ++w) {
    WindowSide& side = sides[w];
    for (int t = tiles * w / count; t < tiles * (w + 1) / count; ++t) {
      const int tile = (t + shift) % tiles;
      for (int i = 0; i < kTileSide && tile * kTileSide + i < cells; ++i)
        side.cells.push({tile * kTileSide + i, side.tiles.count * kTileSide + i});
      side.tiles.push(tile);
    }
    if (count == 1 && cells > 1) side.cells.push(side.cells[0]);
  }
  return sides;
}

}  // namespace

std::vector<Window> cut_windows(const TrainingSet& set, int round) {
  std::vector<Window> windows;
  for (size_t tier = 0; tier < set.tiers.size(); ++tier) {
    const container::GridLayout& grid = set.tiers[tier].layout.fine;
    const std::vector<WindowSide> columns = cut_side(grid.width - 1, round);
    for (const WindowSide& row : cut_side(grid.height - 1, round)) {
      for (const WindowSide& column : columns) windows.push_back({tier, column, row});
    }
  }
  return windows;
}

}  // namespace weft::encoder
