#include "encoder/train/training_set.h"

#include <tbb/parallel_for.h>

#include <cmath>

#include "codes/description.h"
#include "encoder/train/plateaus.h"
#include "platform/pages.h"
#include "quality/visibility.h"

namespace weft::encoder {
namespace {

using container::kCellSide;
using container::kCodeMax;
using container::Position;

// A highlight's width goes with roughness, so an error near zero shows most. Fully smooth texels
// count this many times an ordinary one, and fully rough ones a quarter as much as those.
constexpr float kSmoothBoost = 3;

constexpr float kLightestFloorWeight = 0.1F;

int tiles_along(int texels) { return (texels + kTileTexels - 1) / kTileTexels; }

bool is_roughness(Role role) { return role == Role::roughness || role == Role::gloss; }

uint8_t roughness_importance(Role role, uint16_t code) {
  const int roughness = role == Role::gloss ? kCodeMax - code : code;
  return static_cast<uint8_t>(kFullImportance * kCodeMax / (kCodeMax + 3 * roughness));
}

bool starts_triple(const Map& map, const container::StoredChannel* channels, size_t first, Role role) {
  for (size_t c = first; c < first + 3; ++c) {
    if (c >= map.channels.size() || map.channels[c].role != role ||
        channels[c].storage != container::Storage::network) {
      return false;
    }
  }
  return first == 0 || map.channels[first - 1].role != role;
}

}  // namespace

// Copies one mip into the tiles, a row of tiles at a time.
class TrainingSet::RowFiller {
 public:
  RowFiller(TrainingSet& set, const Material& material, const container::Model& model,
            const TrainingTier& tier, int depth, bool perceptual)
      : set_(set),
        material_(material),
        model_(model),
        tier_(tier),
        depth_(depth),
        side_(kCellSide >> depth),
        texels_(kTileSide * side_),
        perceptual_(perceptual),
        visibility_(material, tier.first_mip + depth) {}

  void operator()(int tile_y) const {
    std::vector<uint16_t> rows;
    int output = 0;
    for (int m = 0; m < model_.maps.count; ++m) {
      const Map& map = material_.maps[m];
      const Image& level = map.levels[tier_.first_mip + depth_];
      const container::StoredChannel* channels = &model_.channels[model_.first_channel(m)];
      read_rows(level, channels, tile_y, rows);
      const ptrdiff_t stride = std::ssize(rows) / texels_;
      for (int tile_x = 0; tile_x < tier_.tiles_across; ++tile_x) {
        const size_t tile = tier_.first_tile + static_cast<size_t>(tile_y) * tier_.tiles_across + tile_x;
        for (int c = 0, o = output; c < level.channels(); ++c) {
          if (channels[c].storage != container::Storage::network) continue;
          copy(&rows[tile_x * texels_ * level.channels() + c], level.channels(), stride, tile, o);
          weigh(level, map.channels[c].role, tile, o++);
        }
      }
      output +=
          static_cast<int>(std::count_if(channels, channels + level.channels(), [](const auto& channel) {
            return channel.storage == container::Storage::network;
          }));
    }
  }

 private:
  // Texels past the edges repeat the last ones, to make whole tiles.
  void read_rows(const Image& level, const container::StoredChannel* channels, int tile_y,
                 std::vector<uint16_t>& rows) const {
    const size_t stride = static_cast<size_t>(tier_.tiles_across) * texels_ * level.channels();
    rows.resize(stride * texels_);
    for (int y = 0; y < texels_; ++y) {
      const std::span row(&rows[y * stride], stride);
      read_codes(level, channels, std::min(tile_y * texels_ + y, level.height() - 1), row);
      for (size_t i = level.row_samples(); i < stride; ++i) row[i] = row[i - level.channels()];
    }
  }

  // One channel of a tile, whose texels lie `across` and `down` samples apart.
  void copy(const uint16_t* from, ptrdiff_t across, ptrdiff_t down, size_t tile, int output) const {
    uint16_t* to = &set_.codes_[set_.offset(tile, Position::first(depth_)) + output * kTileCells];
    const size_t next = set_.offset(0, 1);
    const ptrdiff_t cell_across = side_ * across;
    const ptrdiff_t cell_down = side_ * down;
    for (int y = 0; y < side_; ++y) {
      for (int x = 0; x < side_; ++x, to += next) {
        const uint16_t* first = from + y * down + x * across;
        for (int cell = 0; cell < kTileCells; ++cell)
          to[cell] = first[cell / kTileSide * cell_down + cell % kTileSide * cell_across];
      }
    }
  }

  void weigh(const Image& level, Role role, size_t tile, int output) const {
    const int left = set_.tiles[tile].x * texels_;
    const int top = set_.tiles[tile].y * texels_;
    const bool by_roughness = perceptual_ && is_roughness(role);
    const bool whole = left + texels_ <= level.width() && top + texels_ <= level.height();
    if (whole && !by_roughness && visibility_.mask(role).empty()) return;
    for (int i = 0; i < side_ * side_; ++i) {
      const size_t first = set_.offset(0, Position::first(depth_) + i) + output * kTileCells;
      for (int cell = 0; cell < kTileCells; ++cell) {
        const int x = left + cell % kTileSide * side_ + i % side_;
        const int y = top + cell / kTileSide * side_ + i / side_;
        if (x >= level.width() || y >= level.height() || !visibility_.matters(role, x, y)) {
          set_.own_importance(tile)[first + cell] = 0;
        } else if (by_roughness) {
          set_.own_importance(tile)[first + cell] =
              roughness_importance(role, set_.codes(tile, 0)[first + cell]);
        }
      }
    }
  }

  TrainingSet& set_;
  const Material& material_;
  const container::Model& model_;
  const TrainingTier& tier_;
  int depth_;
  int side_;    // Of a cell at this depth,
  int texels_;  // and of a tile.
  bool perceptual_;
  Visibility visibility_;
};

TrainingSet::TrainingSet(const Material& material, const container::Model& model, bool perceptual)
    : outputs(model.outputs()), tiled(model.shape.tiled), repeats(model.repeats) {
  for (const container::Tier& tier : model.tiers) {
    if (!tier.has_network()) continue;
    const int width = model.mip_width(tier.first_mip);
    const int height = model.mip_height(tier.first_mip);
    const auto index = static_cast<uint16_t>(tiers.size());
    tiers.push_back({tier.first_mip, tier.mips, width, height, tiles_along(width), tiles.size(),
                     static_cast<size_t>(tiles_along(width)) * tiles_along(height),
                     tier_layout(model, tier)});
    for (int y = 0; y < tiles_along(height); ++y) {
      for (int x = 0; x < tiles_along(width); ++x)
        tiles.push_back({index, static_cast<uint16_t>(x), static_cast<uint16_t>(y)});
    }
  }
  // Not cleared here, so that every thread shares the cost of the first touch.
  codes_ = std::make_unique_for_overwrite<uint16_t[]>(offset(tiles.size(), 0));
  os::prefer_large_pages(std::as_writable_bytes(std::span(codes_.get(), offset(tiles.size(), 0))));
  importance_.resize(tiles.size());
  plateaus_.resize(tiles.size());
  for (const TrainingTier& tier : tiers) {
    std::vector<RowFiller> fillers;
    fillers.reserve(tier.mips);
    for (int depth = 0; depth < tier.mips; ++depth)
      fillers.emplace_back(*this, material, model, tier, depth, perceptual);
    tbb::parallel_for(0, tiles_along(tier.height), [&](int y) {
      // A short tier leaves positions out.
      const size_t first = tier.first_tile + static_cast<size_t>(y) * tier.tiles_across;
      if (tier.mips < container::kMaxTierMips)
        std::fill_n(&codes_[offset(first, 0)], offset(tier.tiles_across, 0), 0);
      for (const RowFiller& fill : fillers) fill(y);
    });
  }
  describe_outputs(material, model, perceptual);
  choose_scaling();
  if (tiled) mark_plateaus();
}

uint8_t* TrainingSet::own_importance(size_t tile) {
  if (importance_[tile].empty()) importance_[tile].assign(offset(1, 0), kFullImportance);
  return importance_[tile].data();
}

const uint8_t* TrainingSet::importance(size_t tile, int position, PositionImportance& room) const {
  const uint8_t* own = importance_[tile].empty() ? nullptr : &importance_[tile][offset(0, position)];
  if (plateaus_[tile].empty()) return own;
  static constexpr auto kOfEightCells = [] {
    std::array<std::array<uint8_t, 8>, 256> table{};
    for (int i = 0; i < 256 * 8; ++i)
      table[i / 8][i % 8] = (i / 8 >> i % 8 & 1) != 0 ? kOnPlateau : kFullImportance;
    return table;
  }();
  for (int o = 0; o < outputs; ++o) {
    const uint16_t cells = plateaus_[tile][position * outputs + o];
    std::ranges::copy(kOfEightCells[cells & 255], &room[o * kTileCells]);
    std::ranges::copy(kOfEightCells[cells >> 8], &room[o * kTileCells + 8]);
  }
  // A hidden texel stays hidden on a plateau.
  for (int i = 0; own != nullptr && i < outputs * kTileCells; ++i) room[i] = std::min(room[i], own[i]);
  return room.data();
}

void TrainingSet::mark_plateaus() {
  const Plateaus plateaus(*this);
  tbb::parallel_for(size_t{0}, tiles.size(), [&](size_t tile) {
    for (int o = 0; o < outputs; ++o) {
      const Plateaus::TileMask mask = plateaus.in_tile(tile, o);
      if (mask == Plateaus::TileMask{}) continue;
      plateaus_[tile].resize(container::kPositions * outputs);
      for (int index = 0; index < container::kPositions; ++index) {
        const Position position = Position::of(index);
        for (int cell = 0; cell < kTileCells; ++cell) {
          // A later mip's texel goes by the one at its centre.
          const int x = cell % kTileSide * kCellSide + position.centre_x() / 2;
          const int y = cell / kTileSide * kCellSide + position.centre_y() / 2;
          plateaus_[tile][index * outputs + o] |= static_cast<uint16_t>((mask[y] >> x & 1) << cell);
        }
      }
    }
  });
}

size_t TrainingSet::tile_count(const container::Model& model) {
  size_t count = 0;
  for (const container::Tier& tier : model.tiers) {
    if (!tier.has_network()) continue;
    count += static_cast<size_t>(tiles_along(model.mip_width(tier.first_mip))) *
             tiles_along(model.mip_height(tier.first_mip));
  }
  return count;
}

uint64_t TrainingSet::memory_needed(const container::Model& model, bool weighs_texels) {
  const uint64_t samples = uint64_t{tile_count(model)} * container::kPositions * kTileCells * model.outputs();
  return samples * (weighs_texels ? 3 : 2) + (model.shape.tiled ? samples / 8 : 0);
}

void TrainingSet::describe_outputs(const Material& material, const container::Model& model, bool perceptual) {
  for (int m = 0; m < model.maps.count; ++m) {
    const Map& map = material.maps[m];
    const container::StoredChannel* channels = &model.channels[model.first_channel(m)];
    for (size_t c = 0; c < map.channels.size(); ++c) {
      if (channels[c].storage != container::Storage::network) continue;
      const auto output = static_cast<int>(map_of_output.size());
      map_of_output.push_back(m);
      scaling.min_code[output] = channels[c].min_code;
      scaling.max_code[output] = channels[c].max_code;
      // A floor raises a weight by a factor, which would leave zero as it is.
      const bool ignored = map.channels[c].loss_weight == 0;
      loss_weights[output] = ignored && map.min_psnr ? kLightestFloorWeight : map.channels[c].loss_weight;
      if (!perceptual) continue;
      if (is_roughness(map.channels[c].role)) loss_weights[output] *= kSmoothBoost;
      if (starts_triple(map, channels, c, Role::color) || starts_triple(map, channels, c, Role::emissive)) {
        colors.push_back(output);
      }
      if (starts_triple(map, channels, c, Role::normal)) normals.push_back(output);
    }
  }
  // Only the ratios matter, and the optimiser's small constants assume weights near 1.
  const float heaviest = *std::max_element(loss_weights.begin(), loss_weights.end());
  for (int o = 0; o < outputs; ++o) loss_weights[o] = heaviest > 0 ? loss_weights[o] / heaviest : 1;
}

void TrainingSet::choose_scaling() {
  constexpr double kSpread = 0.25;
  const TrainingTier& tier = tiers.front();
  std::vector<uint64_t> sums(outputs);
  std::vector<uint64_t> squares(outputs);
  double count = 0;
  const int stride = 1 + 2 * (tier.height / 1024);
  for (int y = 0; y < tier.height; y += stride) {
    for (int x = 0; x < tier.width; x += stride, ++count) {
      const uint16_t* values = texel(tier, x, y);
      prefetch(texel(tier, x + 2 * kTileTexels, y), outputs * kTileCells);
      for (int o = 0; o < outputs; ++o) {
        const uint64_t value = values[o * kTileCells];
        sums[o] += value;
        squares[o] += value * value;
      }
    }
  }
  double variance = 0;
  for (int o = 0; o < outputs; ++o)
    variance += (squares[o] / count - sums[o] / count * (sums[o] / count)) / outputs;
  // Rare details on flat ground must stay within the network's reach.
  double widest = 0;
  for (int o = 0; o < outputs; ++o)
    widest = std::max<double>(widest, scaling.max_code[o] - scaling.min_code[o]);
  scaling.scale = static_cast<float>(kSpread / std::max(std::sqrt(std::max(variance, 0.0)), widest / 32));
  for (int o = 0; o < outputs; ++o)
    scaling.offset[o] = static_cast<float>(-(sums[o] / count) * scaling.scale);
}

}  // namespace weft::encoder
