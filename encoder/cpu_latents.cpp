#include "encoder/cpu_latents.h"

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
}

void GridState::read(int x, int y, int side, Rows<float> records) const {
  for (int j = 0; j < side; ++j) {
    for (int i = 0; i < side; ++i)
      std::copy_n(seen_.data() + grid_.at(x + i, y + j), grid_.fields, records[j * side + i]);
  }
}

void GridState::add_gradients(int x, int y, int side, Rows<const float> records) {
  for (int j = 0; j < side; ++j) {
    for (int i = 0; i < side; ++i)
      add_scaled(1, records[j * side + i], grid_.fields, gradient_.data() + grid_.at(x + i, y + j));
  }
}

void TileRecords::read(const TierState& state, Tile tile) {
  state.fine.read(tile.x * kTileSide, tile.y * kTileSide, kFineSide, fine.from());
  state.coarse.read(tile.x * kTileSide / 2, tile.y * kTileSide / 2, kCoarseSide, coarse.from());
}

void TileRecords::add_to_gradients(TierState& state, Tile tile) const {
  state.fine.add_gradients(tile.x * kTileSide, tile.y * kTileSide, kFineSide, fine.from());
  state.coarse.add_gradients(tile.x * kTileSide / 2, tile.y * kTileSide / 2, kCoarseSide, coarse.from());
}

}  // namespace weft::encoder
