// The level search cuts each tier into windows of tiles. The records inside a window touch no other's cells,
// so all windows are searched at once. The cuts move from one round to the next.
#pragma once

#include "encoder/train/training_set.h"

namespace weft::encoder {

inline constexpr int kWindowSide = 4;  // In tiles, at most.

// A window's extent along one side of its tier. That side is a ring, since a grid's last records are its
// first.
struct WindowSide {
  struct Cell {
    int in_tier;
    int in_window;
  };

  container::List<int, kWindowSide> tiles;
  container::List<Cell, kWindowSide * kTileSide + 1>
      cells;  // A record may move if it lies between two of them.
};

struct Window {
  size_t tier;
  WindowSide across;
  WindowSide down;
};

[[nodiscard]] std::vector<Window> cut_windows(const TrainingSet& set, int round);

}  // namespace weft::encoder
