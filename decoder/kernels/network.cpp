#include "decoder/kernels/network.h"

namespace weft::decoder {

std::array<TiledRecord, container::kCorners> tiled_corners(const TierNetwork& network, int x, int y,
                                                           int side) {
  constexpr int kSide = container::kTileRecords;
  std::array<TiledRecord, container::kCorners> records;
  size_t found = SIZE_MAX;
  container::TileSlices slices;
  for (int corner = 0; corner < container::kCorners; ++corner) {
    const int column = x + corner % 2 * side == network.fine.width - 1 ? 0 : x + corner % 2 * side;
    const int row = y + corner / 2 * side == network.fine.height - 1 ? 0 : y + corner / 2 * side;
    const size_t tile = static_cast<size_t>(row / kSide) * network.tiles_across + column / kSide;
    if (tile != found) slices = network.classes.slices_of(tile);
    found = tile;
    records[corner] = {
        network.latents + slices.first * container::kSliceBytes + row % kSide * kSide + column % kSide,
        slices.count};
  }
  return records;
}

}  // namespace weft::decoder
