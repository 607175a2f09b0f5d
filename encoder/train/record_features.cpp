#include "encoder/train/record_features.h"

#include <tbb/parallel_for.h>

#include <cmath>
#include <cstring>

namespace weft::encoder {
namespace {

using container::kCellSide;

// From one output's codes to the units of the loss.
struct LossUnits {
  LossUnits(const TrainingSet& set, int output)
      : gain(std::sqrt(set.loss_weights[output])),
        scale(set.scaling.scale),
        offset(set.scaling.offset[output]) {}

  float operator()(float code) const { return gain * (code * scale + offset); }

  float gain;
  float scale;
  float offset;
};

// Along one side, the texel at `place` in a fine record's block.
int block_texel(int record, int place, int side) {
  return std::clamp(record * kCellSide - kCellSide / 2 + place, 0, side - 1);
}

// Between the coarse records on either side of a texel.
float blend_at(unsigned texel, float before, float after) {
  const float share = (static_cast<float>(static_cast<int>(texel % kCoarseSide)) + 0.5F) / kCoarseSide;
  return (1 - share) * before + share * after;
}

// The sum of each cell's codes in a tier's first mip, for cells on the tier and around it.
class CellSums {
 public:
  CellSums(const TrainingSet& set, const TrainingTier& tier)
      : set_(set), tier_(tier), tile_sums_(kTileCells * set.outputs), sums_(tier.tile_count * tile_sums_) {
    tbb::parallel_for(size_t{0}, tier.tile_count, [&](size_t tile) {
      int* sums = &sums_[tile * tile_sums_];
      const size_t count = tile_sums_;
      for (int y = 0; y < kCellSide; ++y) {
        const uint16_t* codes = set.codes(tier.first_tile + tile, y * kCellSide);
        for (size_t i = 0; i < count; ++i)
          sums[i] += codes[i] + codes[count + i] + codes[2 * count + i] + codes[3 * count + i];
      }
    });
  }

  void add(int x, int y, std::span<int> totals) const {
    if (x >= 0 && y >= 0 && x * kCellSide < tier_.width && y * kCellSide < tier_.height) {
      const size_t tile = static_cast<size_t>(y / kTileSide) * tier_.tiles_across + x / kTileSide;
      const int* sums = &sums_[tile * tile_sums_ + y % kTileSide * kTileSide + x % kTileSide];
      for (size_t o = 0; o < totals.size(); ++o) totals[o] += sums[o * kTileCells];
      return;
    }
    for (int i = 0; i < kCellSide * kCellSide; ++i) {
      const uint16_t* codes = set_.texel(tier_, x * kCellSide + i % kCellSide, y * kCellSide + i / kCellSide);
      for (size_t o = 0; o < totals.size(); ++o) totals[o] += codes[o * kTileCells];
    }
  }

 private:
  const TrainingSet& set_;
  const TrainingTier& tier_;
  size_t tile_sums_;
  std::vector<int> sums_;  // [tile][output][cell]
};

}  // namespace

LocalMeans::LocalMeans(const TrainingSet& set) : outputs_(set.outputs) {
  for (const TrainingTier& tier : set.tiers) {
    const container::GridLayout& layout = tier.layout.coarse;
    Matrix& means = means_.emplace_back(layout.height * outputs_, layout.width);
    const CellSums cells(set, tier);
    tbb::parallel_for(0, layout.height, [&](int y) {
      std::vector<int> sums(static_cast<size_t>(layout.width) * outputs_);
      for (int x = 0; x < layout.width; ++x) {
        for (int i = 0; i < 4; ++i)
          cells.add(2 * x - i % 2, 2 * y - i / 2, std::span(sums).subspan(x * outputs_, outputs_));
      }
      for (int o = 0; o < outputs_; ++o) {
        const LossUnits units(set, o);
        float* row = means[y * outputs_ + o];
        for (int x = 0; x < layout.width; ++x)
          row[x] = units(static_cast<float>(sums[x * outputs_ + o]) / (kCoarseSide * kCoarseSide));
      }
    });
  }
}

void LocalMeans::of_record(int x, int y, float* features) const {
  for (int o = 0; o < outputs_; ++o) features[o] = row(0, y)[o][x];
}

void LocalMeans::for_each_row(size_t tier, int top, int bottom, const RowVisitor& visit) const {
  for (int y = top; y < bottom; ++y) visit(y, row(tier, y));
}

void TexelBlocks::of_record(int record_x, int record_y, float* features) const {
  const TrainingTier& tier = set_.tiers.front();
  // Records are sampled at random, so none of their texels is in the cache.
  for (int i = 0; i < kCellSide * kCellSide; ++i) {
    prefetch(set_.texel(tier, block_texel(record_x, i % kCellSide, tier.width),
                        block_texel(record_y, i / kCellSide, tier.height)),
             set_.outputs * kTileCells);
  }
  for (int i = 0; i < kCellSide * kCellSide; ++i, features += set_.outputs) {
    const int x = block_texel(record_x, i % kCellSide, tier.width);
    const int y = block_texel(record_y, i / kCellSide, tier.height);
    const uint16_t* codes = set_.texel(tier, x, y);
    for (int o = 0; o < set_.outputs; ++o) features[o] = LossUnits(set_, o)(codes[o * kTileCells]);
    if (means_ == nullptr) continue;
    const Rows<const float> above = means_->row(0, y / kCoarseSide).from_column(x / kCoarseSide);
    const Rows<const float> below = means_->row(0, y / kCoarseSide + 1).from_column(x / kCoarseSide);
    for (int o = 0; o < set_.outputs; ++o)
      features[o] -=
          blend_at(y, blend_at(x, above[o][0], above[o][1]), blend_at(x, below[o][0], below[o][1]));
  }
}

void TexelBlocks::for_each_row(size_t index, int top, int bottom, const RowVisitor& visit) const {
  const TrainingTier& tier = set_.tiers[index];
  const int width = tier.layout.fine.width;
  Matrix features(count(), width);
  std::vector<uint16_t> buffer(static_cast<size_t>(kCellSide * set_.outputs) * width);
  const Rows<uint16_t> codes{buffer.data(), width};
  // The means of two rows of coarse records, as [column of a block * outputs + output][x].
  Matrix above(kCellSide * set_.outputs, width);
  Matrix below = above;
  int coarse_y = -2;
  for (int record_y = top; record_y < bottom; ++record_y) {
    for (int row = 0; row < kCellSide; ++row) {
      const int y = block_texel(record_y, row, tier.height);
      if (means_ != nullptr && y / kCoarseSide != coarse_y) {
        std::swap(above, below);
        if (y / kCoarseSide != coarse_y + 1) interpolate_across(index, y / kCoarseSide, above);
        coarse_y = y / kCoarseSide;
        interpolate_across(index, coarse_y + 1, below);
      }
      read_row(tier, y, codes);
      for (int i = 0; i < above.rows(); ++i) {
        const uint16_t* from = codes[i];
        const LossUnits units(set_, i % set_.outputs);
        const float* upper = above[i];
        const float* lower = below[i];
        float* to = features[row * above.rows() + i];
        for (int x = 0; x < width; ++x) to[x] = units(from[x]) - blend_at(y, upper[x], lower[x]);
      }
    }
    visit(record_y, features.from());
  }
}

// A row of texels, as [column of a block * outputs + output][record].
void TexelBlocks::read_row(const TrainingTier& tier, int y, Rows<uint16_t> codes) const {
  const int outputs = set_.outputs;
  const int whole_tiles = tier.width / kTileTexels;
  for (int x = 0; x < whole_tiles * kTileTexels; x += kTileTexels) {
    const uint16_t* cells = set_.texel(tier, x, y);
    if (x + kTileTexels < tier.width)
      prefetch(set_.texel(tier, x + kTileTexels, y), kCellSide * outputs * kTileCells);
    for (int column = 0; column < kCellSide; ++column) {
      // A block is centred on its record, so a cell's last columns start the next block.
      const int place = column + kCellSide / 2;
      const Rows<uint16_t> to{&codes[place % kCellSide * outputs][(x + place) / kCellSide], codes.stride};
      for (int o = 0; o < outputs; ++o, cells += kTileCells)
        std::memcpy(to[o], cells, kTileSide * sizeof *cells);
    }
  }
  const auto read_block = [&](int record) {
    for (int column = 0; column < kCellSide; ++column) {
      const uint16_t* texel = set_.texel(tier, block_texel(record, column, tier.width), y);
      for (int o = 0; o < outputs; ++o) codes[column * outputs + o][record] = texel[o * kTileCells];
    }
  };
  read_block(0);
  for (int record = whole_tiles * kTileSide; record < tier.layout.fine.width; ++record) read_block(record);
}

void TexelBlocks::interpolate_across(size_t index, int coarse_y, Matrix& values) const {
  const TrainingTier& tier = set_.tiers[index];
  const Rows<const float> means = means_->row(index, coarse_y);
  for (int column = 0; column < kCellSide; ++column) {
    const Rows<float> to = values.from(column * set_.outputs);
    for (int record = 0; record < values.columns(); ++record) {
      const int x = block_texel(record, column, tier.width);
      const Rows<const float> around = means.from_column(x / kCoarseSide);
      for (int o = 0; o < set_.outputs; ++o) to[o][record] = blend_at(x, around[o][0], around[o][1]);
    }
  }
}

}  // namespace weft::encoder
