#include "formats/container/class_table.h"

namespace weft::container {

void ClassTable::write(Bytes classes, ClassPlanes planes, uint8_t* runs) {
  uint32_t slices = 0;
  for (size_t first = 0; first < classes.size(); first += kRunTiles, runs += sizeof(ClassRun)) {
    ClassRun run{0, 0, slices};
    for (size_t i = 0; i < kRunTiles && first + i < classes.size(); ++i) {
      run.low_bits |= static_cast<uint16_t>(classes[first + i] % 2 << i);
      run.high_bits |= static_cast<uint16_t>(classes[first + i] / 2 << i);
      slices += planes[classes[first + i]];
    }
    store(runs, run);
  }
}

TileSlices ClassTable::slices_of(size_t tile) const {
  const ClassRun run = run_of(tile);
  const auto place = static_cast<int>(tile % kRunTiles);
  TileSlices slices{run.first_slice, planes_[run.class_of(place)]};
  for (int before = 0; before < place; ++before) slices.first += planes_[run.class_of(before)];
  return slices;
}

bool ClassTable::covers(size_t tiles, size_t slices) const {
  size_t end = 0;
  for (size_t tile = 0; tile < tiles; ++tile) {
    if (tile % kRunTiles == 0 && run_of(tile).first_slice != end) return false;
    end += planes_of(tile);
  }
  return end == slices;
}

}  // namespace weft::container
