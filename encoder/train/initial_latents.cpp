#include <tbb/parallel_for.h>

#include <cmath>

#include "encoder/math/random.h"
#include "encoder/train/latents.h"
#include "encoder/train/record_features.h"

namespace weft::encoder {
namespace {

constexpr int kSampledRecords = 8192;
constexpr int kIterations = 12;
constexpr float kJitter = 0.04F;

// Rows that project a vector on its principal components, each scaled to the same spread.
Matrix principal_axes(const RecordFeatures& features, const LatentGrid& grid, uint32_t key) {
  constexpr float kSpread = 0.9F;
  const int dimensions = features.count();
  const int records = grid.layout.width * grid.layout.height;
  Matrix samples(std::min(records, kSampledRecords), dimensions);
  tbb::parallel_for(0, samples.rows(), [&](int i) {
    const auto record = static_cast<int>(records <= kSampledRecords ? i : mix(key + i) % records);
    features.of_record(record % grid.layout.width, record / grid.layout.width, samples[i]);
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

// `components` is [field][x].
void store_levels(const Matrix& components, int y, uint32_t key, LatentGrid& grid) {
  const int fields = grid.fields;
  const size_t first = static_cast<size_t>(y) * grid.layout.width * fields;
  float* row = &grid.levels[first];
  kernels().transpose(components.from(), fields, grid.layout.width, {row, fields});
  const float* tops = grid.tops.data();
  for (int x = 0; x < grid.layout.width; ++x, row += fields) {
    const auto index = static_cast<uint32_t>(first) + x * fields;
    for (int f = 0; f < fields; ++f) {
      const float value = row[f] + kJitter * centred_random(key, index + f);
      row[f] = (std::min(std::max(value, -1.0F), 1.0F) + 1) / 2 * tops[f];
    }
  }
}

void project(const RecordFeatures& features, const std::vector<LatentGrid*>& grids, uint32_t key) {
  if (grids[0]->fields == 0) return;
  const Matrix axes = principal_axes(features, *grids[0], key);
  for (uint32_t tier = 0; tier < grids.size(); ++tier) {
    LatentGrid& grid = *grids[tier];
    // A run of rows shares its buffers, and the tiles that it reads.
    constexpr int kRunRows = 16;
    tbb::parallel_for(0, grid.layout.height, kRunRows, [&](int top) {
      Matrix components(grid.fields, grid.layout.width);
      features.for_each_row(
          tier, top, std::min(top + kRunRows, grid.layout.height), [&](int y, Rows<const float> row) {
            kernels().multiply(
                {axes.rows(), components.stride(), features.count(), axes.from(), row, components.from()});
            store_levels(components, y, key + tier, grid);
          });
    });
  }
}

}  // namespace

std::vector<TierLatents> initial_latents(const TrainingSet& set, const container::Shape& shape,
                                         uint32_t seed) {
  std::vector<TierLatents> latents;
  for (const TrainingTier& tier : set.tiers) {
    // Only a side made of whole cells meets itself at a record.
    const auto tied = [&](int side) {
      return std::array{set.repeats[0] && tier.width % side == 0, set.repeats[1] && tier.height % side == 0};
    };
    latents.push_back(
        {{shape.fine, tier.layout.fine, shape.tiled ? std::array{true, true} : tied(container::kCellSide)},
         {shape.coarse, tier.layout.coarse, tied(kCoarseSide)}});
  }
  std::vector<LatentGrid*> fine;
  std::vector<LatentGrid*> coarse;
  for (TierLatents& tier : latents) {
    fine.push_back(&tier.fine);
    coarse.push_back(&tier.coarse);
  }
  const LocalMeans means(set);
  project(means, coarse, stream_key(seed, RandomStream::latents, 0));
  project(TexelBlocks(set, shape.coarse.count > 0 ? &means : nullptr), fine,
          stream_key(seed, RandomStream::latents, 1));
  return latents;
}

}  // namespace weft::encoder
