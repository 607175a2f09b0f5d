#include "encoder/train/tile_hardness.h"

#include <tbb/parallel_for.h>

#include <cmath>
#include <numeric>

namespace weft::encoder {
namespace {

using container::kCellSide;
using container::kCorners;
using CellValues = std::array<float, kTileCells>;

// Error is taken to fall with the cube of a record's bytes, with the coarse grid counted as this many. It
// really falls more slowly, but then the classes spread, and the first planes' weights serve rich and poor
// tiles badly.
constexpr int kBaseBytes = 2;
// What the rounding of an 8-bit source leaves in a cell, in its steps squared.
constexpr float kRoundingResidual = 1;

// In steps of 8 bits, squared.
CellValues plane_residuals(const TrainingSet& set, size_t tile) {
  CellValues residuals{};
  PositionImportance room;
  const uint8_t* importance = set.importance(tile, 0, room);
  for (int o = 0; o < set.outputs; ++o) {
    CellValues sums{};
    CellValues squares{};
    CellValues across{};
    CellValues down{};
    const uint16_t* first = set.codes(tile, 0) + o * kTileCells;
    for (int p = 0; p < kCellSide * kCellSide; ++p) {
      const uint16_t* codes = set.codes(tile, p) + o * kTileCells;
      const container::Position position = container::Position::of(p);
      for (int c = 0; c < kTileCells; ++c) {
        const float value = static_cast<float>(codes[c] - first[c]) / 257;
        sums[c] += value;
        squares[c] += value * value;
        across[c] += value * (static_cast<float>(position.x) - 1.5F);
        down[c] += value * (static_cast<float>(position.y) - 1.5F);
      }
    }
    for (int c = 0; c < kTileCells; ++c) {
      const float left =
          squares[c] - sums[c] * sums[c] / 16 - (across[c] * across[c] + down[c] * down[c]) / 20;
      const float weight = importance == nullptr || importance[o * kTileCells + c] == kOnPlateau
                               ? 1
                               : static_cast<float>(importance[o * kTileCells + c]) / kFullImportance;
      residuals[c] += set.loss_weights[o] * weight * std::max(left, 0.0F);
    }
  }
  for (float& residual : residuals) residual += kRoundingResidual;
  return residuals;
}

// Along one side, how much of a cell's error is owed to the records of its own tile, or of the next.
float side_share(int cell, bool next) { return cell + 1 == kTileSide ? 0.5F : next ? 0 : 1; }

}  // namespace

float error_share(int planes) {
  const int bytes = planes + kBaseBytes;
  return 1 / static_cast<float>(bytes * bytes * bytes);
}

TileHardness::TileHardness(const TrainingSet& set) : reaches_(set.tiles.size()) {
  std::vector<float> guesses(set.tiles.size());
  tbb::parallel_for(size_t{0}, set.tiles.size(), [&](size_t tile) {
    const CellValues residuals = plane_residuals(set, tile);
    guesses[tile] = std::accumulate(residuals.begin(), residuals.end(), 0.0F);
    for (int corner = 0; corner < kCorners; ++corner) {
      Reach& reach = reaches_[tile][corner];
      reach.tile = static_cast<uint32_t>(set.next_tile(tile, corner));
      for (int c = 0; c < kTileCells; ++c) {
        reach.share += residuals[c] / guesses[tile] * side_share(c % kTileSide, corner % 2 != 0) *
                       side_share(c / kTileSide, corner / 2 != 0);
      }
    }
  });
  values_ = of_records(guesses);
}

std::vector<float> TileHardness::of_records(std::span<const float> errors) const {
  constexpr float kLeast = 1e-12F;
  std::vector<float> sums(errors.size(), kLeast);
  for (size_t tile = 0; tile < errors.size(); ++tile) {
    for (const Reach& reach : reaches_[tile]) sums[reach.tile] += reach.share * errors[tile];
  }
  return sums;
}

void TileHardness::revise(std::span<const float> errors, std::span<const uint8_t> planes) {
  const std::vector<float> measured = of_records(errors);
  for (size_t tile = 0; tile < values_.size(); ++tile) {
    const float now = measured[tile] / error_share(planes[tile]);
    // The guess is in other units. After it, going halfway keeps a tile from swinging between two classes.
    values_[tile] = revisions_ == 0 ? now : std::sqrt(values_[tile]) * std::sqrt(now);
  }
  ++revisions_;
}

}  // namespace weft::encoder
