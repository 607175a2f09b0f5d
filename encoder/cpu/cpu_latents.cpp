#include "encoder/cpu/cpu_latents.h"

#include <tbb/parallel_for.h>

#include <cmath>

namespace weft::encoder {
namespace {

constexpr int kRunRecords = 4 * kRowMultiple;

}  // namespace

GridState::GridState(LatentGrid& grid)
    : grid_(grid),
      momentum_(grid.levels.size()),
      variance_(grid.levels.size()),
      gradient_(grid.levels.size()),
      seen_(grid.levels.size()) {
  for (int record = 0; record < kRunRecords; ++record) {
    for (const float top : grid.tops) {
      tops_.push_back(top);
      gains_.push_back(std::sqrt(top / kTopAtFullRate));
    }
  }
}

void GridState::advance(const GridPlan& plan, uint32_t noise_key) {
  if (grid_.fields == 0) return;
  const Kernels& k = kernels();
  const size_t run = tops_.size();
  tbb::parallel_for(tbb::blocked_range<size_t>(0, (seen_.size() + run - 1) / run, 16), [&](const auto& runs) {
    for (size_t i = runs.begin() * run; i < runs.end() * run; i += run) {
      k.advance_latents(plan.adam, {&grid_.levels[i], &momentum_[i], &variance_[i], &gradient_[i], &seen_[i],
                                    tops_.data(), gains_.data(), std::min(run, seen_.size() - i),
                                    noise_key + static_cast<uint32_t>(i), plan.noise, plan.freeze_distance});
    }
  });
  if (!grid_.classes.of_tiles.empty()) clear_absent_fields();
}

int GridState::fields_of(size_t tile_in_tier) const {
  return grid_.classes.of_tiles.empty() ? grid_.fields
                                        : grid_.classes.planes_of(tile_in_tier) * grid_.grid[0].slots;
}

// They wait in the middle of their range, in case their tile gets a richer class.
void GridState::clear_absent_fields() {
  const int width = grid_.layout.width - 1;
  const size_t across = (width + kTileSide - 1) / kTileSide;
  tbb::parallel_for(0, grid_.layout.height - 1, [&](int y) {
    for (int x = 0; x < width; ++x) {
      const size_t first = grid_.at(x, y);
      const int held = fields_of(y / kTileSide * across + x / kTileSide);
      for (int f = held; f < grid_.fields; ++f) grid_.levels[first + f] = tops_[f] / 2;
      for (Floats* values : {&seen_, &momentum_, &variance_})
        std::fill_n(values->data() + first + held, grid_.fields - held, 0.0F);
    }
  });
}

// Calls visit(first record in the tile, index in the grid, floats) for runs that are whole in both.
template <class Visit>
void GridState::for_each_run(TrainingTile tile, int side, const Visit& visit) const {
  const int x = tile.x * (side - 1);
  const int y = tile.y * (side - 1);
  // The grid's last record may be its first, and a tile may pass it.
  const int run = x + side < grid_.layout.width ? side : 1;
  for (int j = 0; j < side; ++j) {
    for (int i = 0; i < side; i += run) visit(j * side + i, grid_.at(x + i, y + j), run * grid_.fields);
  }
}

void GridState::read(TrainingTile tile, RecordBlock& records) const {
  for_each_run(tile, records.side(), [&](int record, size_t index, int count) {
    std::copy_n(seen_.data() + index, count, records[record]);
  });
}

void GridState::prefetch(TrainingTile tile, int side, Use use) const {
  const Floats& values = use == Use::read ? seen_ : gradient_;
  for_each_run(tile, side, [&](int /*record*/, size_t index, int count) {
    encoder::prefetch(values.data() + index, count);
  });
}

void GridState::add_gradients(TrainingTile tile, const RecordBlock& records) {
  const Kernels& k = kernels();
  for_each_run(tile, records.side(), [&](int record, size_t index, int count) {
    k.add(records[record], count, gradient_.data() + index);
  });
}

void TileRecords::read(const TierState& state, TrainingTile tile) {
  state.fine.read(tile, fine);
  state.coarse.read(tile, coarse);
}

void TileRecords::add_to_gradients(TierState& state, TrainingTile tile) const {
  state.fine.add_gradients(tile, fine);
  state.coarse.add_gradients(tile, coarse);
}

}  // namespace weft::encoder
