#include <tbb/parallel_for.h>

#include <cmath>
#include <functional>

#include "encoder/math/random.h"
#include "encoder/train/latents.h"

namespace weft::encoder {
namespace {

using container::kCellSide;

constexpr int kCoarseSide = 2 * kCellSide;
constexpr int kSampledRecords = 8192;
constexpr int kIterations = 12;
constexpr float kJitter = 0.04F;

// Writes the vector that describes the record (x, y) of a tier.
using Describe = std::function<void(size_t tier, int x, int y, float* vector)>;

// Rows that project a vector on its principal components, each scaled to the same spread.
Matrix principal_axes(const Describe& describe, int dimensions, const LatentGrid& grid, uint32_t key) {
  constexpr float kSpread = 0.9F;
  const int records = grid.layout.width * grid.layout.height;
  Matrix samples(std::min(records, kSampledRecords), dimensions);
  tbb::parallel_for(0, samples.rows(), [&](int i) {
    const auto record = static_cast<int>(records <= kSampledRecords ? i : mix(key + i) % records);
    describe(0, record % grid.layout.width, record / grid.layout.width, samples[i]);
  });
  Matrix scatter(dimensions, dimensions);
  for (int first = 0; first < samples.rows(); first += 128) {
    add_scatter(samples.from(first), std::min(128, samples.rows() - first), scatter);
  }
  Matrix axes(std::min(grid.fields, dimensions), dimensions);
  for (int row = 0; row < axes.rows(); ++row) {
    for (int i = 0; i < dimensions; ++i) axes[row][i] = centred_random(~key, row * dimensions + i);
  }
  for (int round = 0; round < kIterations; ++round) refine_eigenvectors(scatter, axes);

  Matrix scattered(axes.rows(), dimensions);
  kernels().multiply({axes.rows(), axes.stride(), dimensions, axes.from(), scatter.from(), scattered.from()});
  for (int row = 0; row < axes.rows(); ++row) {
    float squares = 0;
    for (int i = 0; i < dimensions; ++i) squares += axes[row][i] * scattered[row][i];
    const float scale = kSpread / std::sqrt(std::max(squares / static_cast<float>(samples.rows()), 1e-9F));
    for (int i = 0; i < dimensions; ++i) axes[row][i] *= scale;
  }
  return axes;
}

void project(const Describe& describe, int dimensions, const std::vector<LatentGrid*>& grids, uint32_t key) {
  if (grids[0]->fields == 0) return;
  const Matrix axes = principal_axes(describe, dimensions, *grids[0], key);
  Matrix projection(dimensions, grids[0]->fields);
  kernels().transpose(axes.from(), axes.rows(), dimensions, projection.from());
  for (size_t tier = 0; tier < grids.size(); ++tier) {
    LatentGrid& grid = *grids[tier];
    const int width = grid.layout.width;
    tbb::parallel_for(0, grid.layout.height, [&](int y) {
      Matrix vectors(width, dimensions);
      Matrix components(width, grid.fields);
      for (int x = 0; x < width; ++x) describe(tier, x, y, vectors[x]);
      kernels().multiply(
          {width, components.stride(), dimensions, vectors.from(), projection.from(), components.from()});
      size_t index = static_cast<size_t>(y) * width * grid.fields;
      for (int x = 0; x < width; ++x) {
        for (int f = 0; f < grid.fields; ++f, ++index) {
          const float value = components[x][f] + kJitter * centred_random(key + tier, index);
          grid.levels[index] = (std::clamp(value, -1.0F, 1.0F) + 1) / 2 * grid.tops[f];
        }
      }
    });
  }
}

// The material as the loss sees it, and its means around each coarse record.
class Signal {
 public:
  explicit Signal(const TrainingSet& set) : set_(set) {
    for (int o = 0; o < set.outputs; ++o) gains_[o] = std::sqrt(set.loss_weights[o]);
    for (const TrainingTier& tier : set.tiers) {
      const container::GridLayout& layout = tier.layout.coarse;
      Matrix& means = means_.emplace_back(layout.width * layout.height, set.outputs);
      tbb::parallel_for(0, layout.height, [&](int y) {
        for (int x = 0; x < layout.width; ++x) average(tier, x, y, means[y * layout.width + x]);
      });
    }
  }

  void mean(size_t tier, int x, int y, float* vector) const {
    std::copy_n(means_[tier][y * set_.tiers[tier].layout.coarse.width + x], set_.outputs, vector);
  }

  // The 4x4 texels around a fine record, less the interpolated means if there is a coarse grid.
  void block(size_t index, int record_x, int record_y, bool less_means, float* vector) const {
    const TrainingTier& tier = set_.tiers[index];
    for (int i = 0; i < kCellSide * kCellSide; ++i, vector += set_.outputs) {
      const int x = std::clamp(record_x * kCellSide - kCellSide / 2 + i % kCellSide, 0, tier.width - 1);
      const int y = std::clamp(record_y * kCellSide - kCellSide / 2 + i / kCellSide, 0, tier.height - 1);
      const uint16_t* codes = set_.texel(tier, x, y);
      for (int o = 0; o < set_.outputs; ++o) vector[o] = value(codes[o * kTileCells], o);
      if (!less_means) continue;
      const float u = (static_cast<float>(x % kCoarseSide) + 0.5F) / kCoarseSide;
      const float v = (static_cast<float>(y % kCoarseSide) + 0.5F) / kCoarseSide;
      const int record = y / kCoarseSide * tier.layout.coarse.width + x / kCoarseSide;
      const Rows<const float> above = means_[index].from(record);
      const Rows<const float> below = means_[index].from(record + tier.layout.coarse.width);
      for (int o = 0; o < set_.outputs; ++o) {
        vector[o] -= (1 - v) * ((1 - u) * above[0][o] + u * above[1][o]) +
                     v * ((1 - u) * below[0][o] + u * below[1][o]);
      }
    }
  }

 private:
  [[nodiscard]] float value(float code, int output) const {
    return gains_[output] * (code * set_.scaling.scale + set_.scaling.offset[output]);
  }

  void average(const TrainingTier& tier, int x, int y, float* mean) const {
    constexpr int kTexels = kCoarseSide * kCoarseSide;
    std::array<int, container::kMaxChannels> sums{};
    for (int i = 0; i < kTexels; ++i) {
      const uint16_t* codes = set_.texel(tier, x * kCoarseSide - kCellSide + i % kCoarseSide,
                                         y * kCoarseSide - kCellSide + i / kCoarseSide);
      for (int o = 0; o < set_.outputs; ++o) sums[o] += codes[o * kTileCells];
    }
    for (int o = 0; o < set_.outputs; ++o) mean[o] = value(static_cast<float>(sums[o]) / kTexels, o);
  }

  const TrainingSet& set_;
  OutputValues gains_{};
  std::vector<Matrix> means_;
};

}  // namespace

std::vector<TierLatents> initial_latents(const TrainingSet& set, const container::Shape& shape,
                                         uint32_t seed) {
  std::vector<TierLatents> latents;
  for (const TrainingTier& tier : set.tiers) {
    // Only a side made of whole cells meets itself at a record.
    const auto tied = [&](int side) {
      return std::array{set.repeats[0] && tier.width % side == 0, set.repeats[1] && tier.height % side == 0};
    };
    latents.push_back({{shape.fine, tier.layout.fine, tied(kCellSide)},
                       {shape.coarse, tier.layout.coarse, tied(kCoarseSide)}});
  }
  std::vector<LatentGrid*> fine;
  std::vector<LatentGrid*> coarse;
  for (TierLatents& tier : latents) {
    fine.push_back(&tier.fine);
    coarse.push_back(&tier.coarse);
  }
  const Signal signal(set);
  project([&](size_t tier, int x, int y, float* vector) { signal.mean(tier, x, y, vector); }, set.outputs,
          coarse, stream_key(seed, RandomStream::latents, 0));
  project([&](size_t tier, int x, int y,
              float* vector) { signal.block(tier, x, y, shape.coarse.count > 0, vector); },
          kCellSide * kCellSide * set.outputs, fine, stream_key(seed, RandomStream::latents, 1));
  return latents;
}

}  // namespace weft::encoder
