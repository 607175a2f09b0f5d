// A material's codes, arranged for the trainer in tiles of 4x4 cells.
#pragma once

#include <memory>
#include <vector>

#include "formats/container/model.h"
#include "material/material.h"

namespace weft::encoder {

inline constexpr int kTileSide = 4;
inline constexpr int kTileCells = kTileSide * kTileSide;
inline constexpr int kTileTexels = kTileSide * container::kCellSide;  // Along a side.
// Rows of floats are padded to this.
inline constexpr int kRowMultiple = 8;
inline constexpr uint8_t kFullImportance = 255;
// In place of an importance: the sample counts in full, and lies on a plateau.
inline constexpr uint8_t kOnPlateau = 1;
// In codes. A plateau at the end of its channel's range aims this far past it, where the decoder's clamp
// holds it.
inline constexpr float kPlateauOvershoot = 257;

[[nodiscard]] constexpr int padded(int count) { return container::round_up(count, kRowMultiple); }

// Starts to bring values into the cache.
template <class T>
void prefetch(const T* values, int count) {
  constexpr int kLineBytes = 64;
  for (int i = 0; i < count; i += kLineBytes / sizeof(T)) __builtin_prefetch(values + i);
}

struct TrainingTile {
  uint16_t tier = 0;  // Among the network's tiers.
  uint16_t x = 0;     // In tiles.
  uint16_t y = 0;
};

struct TrainingTier {
  int first_mip = 0;
  int mips = 0;
  int width = 0;  // Of the first mip.
  int height = 0;
  int tiles_across = 0;
  size_t first_tile = 0;
  size_t tile_count = 0;
  container::TierLayout layout;
};

// One entry for each of the network's outputs. Padding has no weight.
using OutputValues = std::array<float, container::kMaxChannels>;

using PositionImportance = std::array<uint8_t, container::kMaxChannels * kTileCells>;

// The network predicts code * scale + offset, which has zero mean and a standard spread.
struct OutputScaling {
  float scale = 1;
  OutputValues offset{};
  OutputValues min_code{};
  OutputValues max_code{};
};

class TrainingSet {
 public:
  // With `perceptual`, low roughness and high gloss count for more.
  TrainingSet(const Material& material, const container::Model& model, bool perceptual);

  // Each is [output][cell].
  [[nodiscard]] const uint16_t* codes(size_t tile, int position) const {
    return &codes_[offset(tile, position)];
  }
  // Null unless the tile has importance. It may point into `room`.
  [[nodiscard]] const uint8_t* importance(size_t tile, int position, PositionImportance& room) const;
  // Whether any of the tile's texels counts for less than in full, or lies on a plateau.
  [[nodiscard]] bool has_importance(size_t tile) const {
    return !importance_[tile].empty() || !plateaus_[tile].empty();
  }
  // A texel of the tier's first mip, clamped to its edges. Its outputs lie kTileCells apart.
  [[nodiscard]] const uint16_t* texel(const TrainingTier& tier, int x, int y) const {
    constexpr unsigned kSide = container::kCellSide;
    const unsigned u = std::clamp(x, 0, tier.width - 1);
    const unsigned v = std::clamp(y, 0, tier.height - 1);
    const size_t tile =
        tier.first_tile + static_cast<size_t>(v / kTileTexels) * tier.tiles_across + u / kTileTexels;
    const unsigned cell = v / kSide % kTileSide * kTileSide + u / kSide % kTileSide;
    return codes(tile, static_cast<int>(v % kSide * kSide + u % kSide)) + cell;
  }

  // The tile itself, or the next across, down, or both, going round at the edges.
  [[nodiscard]] size_t next_tile(size_t index, int corner) const {
    const TrainingTile tile = tiles[index];
    const TrainingTier& tier = tiers[tile.tier];
    const size_t row = (tile.y + corner / 2) % (tier.tile_count / tier.tiles_across);
    return tier.first_tile + row * tier.tiles_across + (tile.x + corner % 2) % tier.tiles_across;
  }

  [[nodiscard]] static size_t tile_count(const container::Model& model);
  [[nodiscard]] static uint64_t memory_needed(const container::Model& model, bool weighs_texels);

  int outputs = 0;
  bool tiled = false;
  std::array<bool, 2> repeats{};
  std::vector<TrainingTier> tiers;
  std::vector<TrainingTile> tiles;
  OutputScaling scaling;
  OutputValues loss_weights{};
  std::vector<int> map_of_output;
  // The first of three outputs that form a colour, or a normal. Empty unless perceptual.
  std::vector<int> colors;
  std::vector<int> normals;

 private:
  class RowFiller;

  [[nodiscard]] size_t offset(size_t tile, int position) const {
    return (tile * container::kPositions + position) * kTileCells * outputs;
  }
  void describe_outputs(const Material& material, const container::Model& model, bool perceptual);
  void choose_scaling();
  void mark_plateaus();
  [[nodiscard]] uint8_t* own_importance(size_t tile);

  std::unique_ptr<uint16_t[]> codes_;
  std::vector<std::vector<uint8_t>> importance_;
  std::vector<std::vector<uint16_t>> plateaus_;  // [tile][position][output], with a bit for each cell.
};

}  // namespace weft::encoder
