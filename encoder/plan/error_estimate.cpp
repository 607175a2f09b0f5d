#include "encoder/plan/error_estimate.h"

#include <cmath>
#include <numbers>

#include "codes/description.h"
#include "quality/visibility.h"

namespace weft::encoder {
namespace {

constexpr int kBlockSide = 8;
constexpr int kBlockTexels = kBlockSide * kBlockSide;
// Coefficients on one diagonal are pooled, so that a few blocks are enough to measure them.
constexpr int kBands = 2 * kBlockSide - 1;
constexpr size_t kSampledBlocks = 2048;
// Blocks are grouped by their detail, as tiles are by their class.
constexpr size_t kMostBlockGroups = 6;
constexpr size_t kFewestGroupBlocks = 32;

// What a latent's bit is worth of an ideal coder's, on trained materials. From 0.5 to 1 serves about as well.
constexpr double kBitWorth = 0.65;

using BlockValues = std::array<float, kBlockTexels>;

struct SampledBlock {
  std::vector<BlockValues> channels;  // As cosine coefficients.
  double detail = 0;
};

// The cosine transform of each row, written as a column. Twice is the whole transform.
BlockValues transform_rows(const BlockValues& values) {
  static const BlockValues basis = [] {
    BlockValues made{};
    for (int i = 0; i < kBlockTexels; ++i) {
      const int frequency = i / kBlockSide;
      made[i] =
          static_cast<float>(std::sqrt((frequency == 0 ? 1.0 : 2.0) / kBlockSide) *
                             std::cos(std::numbers::pi * frequency * (i % kBlockSide + 0.5) / kBlockSide));
    }
    return made;
  }();
  BlockValues result{};
  for (int i = 0; i < kBlockTexels; ++i) {
    for (int x = 0; x < kBlockSide; ++x)
      result[i] += basis[i / kBlockSide * kBlockSide + x] * values[i % kBlockSide * kBlockSide + x];
  }
  return result;
}

SampledBlock read_block(const Material& material, const container::Model& described, int left, int top) {
  SampledBlock block;
  for (int m = 0; m < described.maps.count; ++m) {
    for (int c = 0; c < described.maps[m].channels; ++c) {
      const container::StoredChannel& channel = described.channels[described.first_channel(m) + c];
      if (channel.storage != container::Storage::network) continue;
      BlockValues values{};
      for (int i = 0; i < kBlockTexels; ++i) {
        const float value =
            material.maps[m].levels[0].at(std::min(left + i % kBlockSide, material.width - 1),
                                          std::min(top + i / kBlockSide, material.height - 1), c);
        values[i] = static_cast<float>(to_code(channel, value)) / container::kCodeMax;
      }
      const BlockValues& coefficients = block.channels.emplace_back(transform_rows(transform_rows(values)));
      for (int i = 1; i < kBlockTexels; ++i) block.detail += double{coefficients[i]} * coefficients[i];
    }
  }
  return block;
}

// [channel][channel], summed over the blocks' coefficients in the band.
std::vector<double> band_scatter(std::span<const SampledBlock> blocks, int band) {
  const size_t count = blocks.front().channels.size();
  std::vector<double> means(count);
  for (size_t c = 0; band == 0 && c < count; ++c) {
    for (const SampledBlock& block : blocks)
      means[c] += block.channels[c][0] / static_cast<double>(blocks.size());
  }
  std::vector<double> scatter(count * count);
  for (const SampledBlock& block : blocks) {
    for (int u = std::max(0, band - kBlockSide + 1); u <= std::min(band, kBlockSide - 1); ++u) {
      const int i = u * kBlockSide + band - u;
      for (size_t a = 0; a < count; ++a) {
        for (size_t b = 0; b < count; ++b)
          scatter[a * count + b] += (block.channels[a][i] - means[a]) * (block.channels[b][i] - means[b]);
      }
    }
  }
  return scatter;
}

// What each channel adds to those that vary more: the pivots of a Cholesky factoring.
std::vector<double> independent_parts(std::vector<double> scatter, size_t count) {
  std::vector<double> parts;
  while (parts.size() < count) {
    size_t pivot = 0;
    for (size_t c = 1; c < count; ++c) {
      if (scatter[c * (count + 1)] > scatter[pivot * (count + 1)]) pivot = c;
    }
    const std::span row = std::span(scatter).subspan(pivot * count, count);
    const std::vector<double> shared(row.begin(), row.end());
    if (shared[pivot] < 1e-12) break;
    parts.push_back(shared[pivot]);
    for (size_t i = 0; i < scatter.size(); ++i)
      scatter[i] -= shared[i / count] * shared[i % count] / shared[pivot];
  }
  return parts;
}

}  // namespace

ErrorEstimate::ErrorEstimate(const Material& material, const container::Model& described) {
  for (const container::StoredChannel& channel : described.channels)
    channels_ += channel.storage != container::Storage::constant ? 1 : 0;
  const Visibility visibility(material, 0);
  const size_t across = (material.width + kBlockSide - 1) / kBlockSide;
  const size_t all = across * ((material.height + kBlockSide - 1) / kBlockSide);
  const size_t samples = std::min(all, kSampledBlocks);
  std::vector<SampledBlock> blocks;
  for (size_t s = 0; s < samples; ++s) {
    // Each lies elsewhere in its own run of blocks, since a regular grid could keep in step with a pattern.
    const size_t first = s * all / samples;
    const size_t index = first + (s * 2'654'435'761U >> 16) % ((s + 1) * all / samples - first);
    const int left = static_cast<int>(index % across) * kBlockSide;
    const int top = static_cast<int>(index / across) * kBlockSide;
    if (visibility.matters(Role::color, left, top))
      blocks.push_back(read_block(material, described, left, top));
  }
  texels_ = static_cast<double>(material.width) * material.height * static_cast<double>(blocks.size()) /
            static_cast<double>(samples);
  if (blocks.empty()) return;

  std::ranges::stable_sort(blocks, {}, &SampledBlock::detail);
  const size_t groups = std::clamp<size_t>(blocks.size() / kFewestGroupBlocks, 1, kMostBlockGroups);
  for (size_t g = 0; g < groups; ++g) {
    const size_t first = g * blocks.size() / groups;
    const std::span group = std::span(blocks).subspan(first, (g + 1) * blocks.size() / groups - first);
    for (int band = 0; band < kBands; ++band) {
      const auto coefficients = static_cast<double>(group.size() * std::min(band + 1, kBands - band));
      for (const double part : independent_parts(band_scatter(group, band), blocks.front().channels.size()))
        components_.push_back(
            {part / coefficients, coefficients / static_cast<double>(blocks.size() * kBlockTexels)});
    }
  }
  std::ranges::stable_sort(components_, std::greater(), &Component::variance);
}

// Reverse water-filling: the components above some level get the bits that bring their error down to it.
double ErrorEstimate::error_at(double bits_per_texel) const {
  double coded = 0;
  double logs = 0;
  double level = 0;
  for (const Component& component : components_) {
    if (component.variance <= level) break;
    coded += component.per_texel;
    logs += component.per_texel * std::log2(component.variance);
    level = std::exp2((logs - 2 * bits_per_texel) / coded);
  }
  double error = 0;
  for (const Component& component : components_)
    error += component.per_texel * std::min(component.variance, level);
  return error;
}

double ErrorEstimate::summed_error(const container::Model& plan) const {
  const container::Tier& top = plan.tiers[0];
  if (!top.has_network() || components_.empty()) return 0;
  // Without the channels that lie plain beside the latents.
  container::Model latents = plan;
  latents.channels = {};
  const double bits = 8 * static_cast<double>(tier_layout(latents, top).size);
  return texels_ * error_at(kBitWorth * bits / texels_) / channels_;
}

}  // namespace weft::encoder
