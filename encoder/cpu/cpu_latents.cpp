#include "encoder/cpu/cpu_latents.h"

#include <tbb/parallel_for.h>

#include <cmath>

namespace weft::encoder {
namespace {

constexpr int kRunRecords = 4 * kRowMultiple;

}  // namespace

GridState::GridState(LatentGrid& grid)
    : grid_(grid),
      momentum_(grid.classes.of_tiles.empty() ? grid.levels.size() : 0),
      variance_(momentum_.size()),
      gradient_(momentum_.size()),
      seen_(momentum_.size()) {
  for (int record = 0; record < kRunRecords; ++record) {
    for (const float top : grid.tops) {
      tops_.push_back(top);
      gains_.push_back(std::sqrt(top / kTopAtFullRate));
    }
  }
  follow_classes();
}

void GridState::follow_classes() {
  if (grid_.classes.of_tiles.empty()) return;
  const bool first = !tiled();
  const std::vector<uint8_t> had = held_;
  const std::vector<size_t> started = starts_;
  held_.clear();
  starts_.assign(1, 0);
  for (size_t tile = 0; tile < grid_.classes.of_tiles.size(); ++tile) {
    held_.push_back(static_cast<uint8_t>(grid_.classes.planes_of(tile) * grid_.grid[0].slots));
    starts_.push_back(starts_.back() + size_t{held_.back()} * kTileCells);
  }
  for (Floats* values : {&levels_, &momentum_, &variance_, &gradient_, &seen_}) {
    Floats moved(starts_.back());
    tbb::parallel_for(size_t{0}, held_.size(), [&](size_t tile) {
      for (int record = 0; record < kTileCells; ++record) {
        float* to = moved.data() + starts_[tile] + record * held_[tile];
        const int kept = first ? 0 : std::min(had[tile], held_[tile]);
        if (!first) std::copy_n(values->data() + started[tile] + record * had[tile], kept, to);
        if (values != &levels_) continue;
        // A field that a tile gains later starts where the network saw it, in the middle.
        const float* initial = &grid_.levels[grid_.in_tile(tile, record)];
        for (int f = kept; f < held_[tile]; ++f) to[f] = first ? initial[f] : tops_[f] / 2;
      }
    });
    *values = std::move(moved);
  }
}

void GridState::write_back() const {
  tbb::parallel_for(size_t{0}, held_.size(), [&](size_t tile) {
    for (int record = 0; record < kTileCells; ++record) {
      if (grid_.stores(tile, record))
        std::copy_n(levels_.data() + starts_[tile] + record * held_[tile], held_[tile],
                    &grid_.levels[grid_.in_tile(tile, record)]);
    }
  });
}

void GridState::advance(const GridPlan& plan, uint32_t noise_key) {
  if (grid_.fields == 0) return;
  const Kernels& k = kernels();
  const size_t run = tops_.size();
  Floats& levels = tiled() ? levels_ : grid_.levels;
  tbb::parallel_for(tbb::blocked_range<size_t>(0, (seen_.size() + run - 1) / run, 16), [&](const auto& runs) {
    for (size_t i = runs.begin() * run; i < runs.end() * run; i += run) {
      k.advance_latents(plan.adam, {&levels[i], &momentum_[i], &variance_[i], &gradient_[i], &seen_[i],
                                    tops_.data(), gains_.data(), std::min(run, seen_.size() - i),
                                    noise_key + static_cast<uint32_t>(i), plan.noise, plan.freeze_distance});
    }
  });
}

int GridState::fields_of(size_t tile_in_tier) const { return tiled() ? held_[tile_in_tier] : grid_.fields; }

// Calls visit(first record in the tile, index in the grid, floats) for runs that are whole in both.
template <class Visit>
void GridState::for_each_run(TrainingTile tile, int side, const Visit& visit) const {
  const int x = tile.x * (side - 1);
  const int y = tile.y * (side - 1);
  if (tiled()) {
    for (int j = 0; j < side; ++j) {
      const int row = y + j + 1 < grid_.layout.height ? y + j : 0;
      for (int i = 0; i < side; ++i) {
        const int column = x + i + 1 < grid_.layout.width ? x + i : 0;
        const size_t own = static_cast<size_t>(row / kTileSide) * grid_.tiles_across() + column / kTileSide;
        visit(j * side + i, starts_[own] + (row % kTileSide * kTileSide + column % kTileSide) * held_[own],
              int{held_[own]});
      }
    }
    return;
  }
  // The grid's last record may be its first, and a tile may pass it.
  const int run = x + side < grid_.layout.width ? side : 1;
  for (int j = 0; j < side; ++j) {
    for (int i = 0; i < side; i += run) visit(j * side + i, grid_.at(x + i, y + j), run * grid_.fields);
  }
}

void GridState::read(TrainingTile tile, RecordBlock& records) const {
  if (tiled()) records.clear();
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
