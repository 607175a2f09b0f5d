// Format 2's table, which leads from a tile of the fine grid to its bytes.
#pragma once

#include <array>

#include "formats/container/bytes.h"

namespace weft::container {

inline constexpr int kTileRecords = 4;  // Along a side.
inline constexpr int kClasses = 4;
inline constexpr int kRunTiles = 16;
// A slice is one tile's part of one plane.
inline constexpr int kSliceBytes = kTileRecords * kTileRecords;

// How many planes a tile of each class holds.
using ClassPlanes = std::array<uint8_t, kClasses>;

struct ClassRun {
  uint16_t low_bits = 0;  // Of each tile's class.
  uint16_t high_bits = 0;
  uint32_t first_slice = 0;

  [[nodiscard]] constexpr int class_of(int tile) const {
    return (low_bits >> tile & 1) + 2 * (high_bits >> tile & 1);
  }
};
static_assert(sizeof(ClassRun) == 8);

struct TileSlices {
  size_t first = 0;
  int count = 0;
};

class ClassTable {
 public:
  ClassTable() = default;
  ClassTable(const uint8_t* runs, ClassPlanes planes) : runs_(runs), planes_(planes) {}

  [[nodiscard]] static constexpr size_t bytes_for(size_t tiles) {
    return (tiles + kRunTiles - 1) / kRunTiles * sizeof(ClassRun);
  }
  // Fills the table at `runs` from each tile's class.
  static void write(Bytes classes, ClassPlanes planes, uint8_t* runs);

  [[nodiscard]] int class_of(size_t tile) const {
    return run_of(tile).class_of(static_cast<int>(tile % kRunTiles));
  }
  [[nodiscard]] int planes_of(size_t tile) const { return planes_[class_of(tile)]; }
  [[nodiscard]] TileSlices slices_of(size_t tile) const;
  // Whether the tiles follow each other with no gap, and take exactly that many slices.
  [[nodiscard]] bool covers(size_t tiles, size_t slices) const;

 private:
  [[nodiscard]] ClassRun run_of(size_t tile) const {
    return load<ClassRun>(runs_ + tile / kRunTiles * sizeof(ClassRun));
  }

  const uint8_t* runs_ = nullptr;
  ClassPlanes planes_{};
};

}  // namespace weft::container
