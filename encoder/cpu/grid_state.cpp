#include "encoder/cpu/grid_state.h"

#include <tbb/parallel_for.h>

#include <cmath>

namespace weft::encoder {

RunConstants::RunConstants(std::span<const float> field_tops) {
  constexpr int kRunRecords = 4 * kRowMultiple;
  for (int record = 0; record < kRunRecords; ++record) {
    for (const float top : field_tops) {
      tops.push_back(top);
      gains.push_back(std::sqrt(top / kTopAtFullRate));
    }
  }
}

GridState::GridState(LatentGrid& grid)
    : grid_(grid),
      constants_(grid.tops),
      momentum_(grid.levels.size()),
      variance_(momentum_.size()),
      gradient_(momentum_.size()),
      seen_(momentum_.size()) {}

void GridState::advance(const GridPlan& plan, uint32_t noise_key) {
  if (grid_.fields == 0) return;
  const Kernels& k = kernels();
  const size_t run = constants_.tops.size();
  tbb::parallel_for(tbb::blocked_range<size_t>(0, (seen_.size() + run - 1) / run, 16), [&](const auto& runs) {
    for (size_t i = runs.begin() * run; i < runs.end() * run; i += run) {
      k.advance_latents(plan.adam,
                        {&grid_.levels[i], &momentum_[i], &variance_[i], &gradient_[i], &seen_[i],
                         constants_.tops.data(), constants_.gains.data(), std::min(run, seen_.size() - i),
                         noise_key + static_cast<uint32_t>(i), plan.noise, plan.freeze_distance});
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

void GridState::prefetch(TrainingTile tile, int side, RecordUse use) const {
  const Floats& values = use == RecordUse::read ? seen_ : gradient_;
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

}  // namespace weft::encoder
