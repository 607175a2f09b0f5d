#include "pipeline/review/regions.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace weft {
namespace {

constexpr size_t kWorstRegions = 6;
// Without a cutoff, less opacity than this is a JPEG's noise around a cut-out.
constexpr float kFaintestOpacity = 1.0F / 16;
// In squares: about what a phone shows around the place where the page starts.
constexpr int kStartReach = 3;

bool channel_varies(const container::StoredChannel& channel) {
  return channel.storage != container::Storage::constant;
}

std::vector<uint8_t> visible_texels(const container::Model& model, const CodePlanes& source) {
  std::vector<uint8_t> visible(source.channels[0].size(), 1);
  for (int m = 0; m < model.maps.count; ++m) {
    for (int c = model.first_channel(m); c < model.first_channel(m + 1); ++c) {
      const container::StoredChannel& channel = model.channels[c];
      if (channel.role != WEFT_ROLE_OPACITY || !channel_varies(channel)) continue;
      const float cutoff = model.maps[m].alpha_cutoff;
      const float least = container::kCodeMax * (cutoff < 0 ? kFaintestOpacity : cutoff);
      std::transform(source.channels[c].begin(), source.channels[c].end(), visible.begin(),
                     [&](float code) { return code >= least; });
      return visible;
    }
  }
  return visible;
}

}  // namespace

RegionFinder::RegionFinder(const container::Model& model, const CodePlanes& source, TexelMask mapped)
    : model_(model),
      source_(source),
      across_((source.width + kRegionSide - 1) / kRegionSide),
      down_((source.height + kRegionSide - 1) / kRegionSide),
      mapped_(mapped),
      visible_(visible_texels(model, source)) {}

// Adds term(texel) of each texel that can be seen to its square's sum.
template <class Term>
void RegionFinder::add_to_squares(int channel, std::vector<double>& sums, const Term& term) const {
  const uint64_t always = model_.channels[channel].role == WEFT_ROLE_OPACITY ? 1 : 0;
  tbb::parallel_for(0, down_, [&](int row) {
    for (int y = row * kRegionSide; y < std::min((row + 1) * kRegionSide, source_.height); ++y) {
      const size_t first = static_cast<size_t>(y) * source_.width;
      for (int left = 0; left < source_.width; left += kRegionSide) {
        const size_t end = first + std::min(left + kRegionSide, source_.width);
        uint64_t sum = 0;
        for (size_t texel = first + left; texel < end; ++texel) {
          if (mapped_.empty() || mapped_[texel] != 0) sum += (visible_[texel] | always) * term(texel);
        }
        sums[row * across_ + left / kRegionSide] += static_cast<double>(sum);
      }
    }
  });
}

Regions RegionFinder::worst_squares(std::vector<double> errors, int channels) const {
  Regions regions;
  while (regions.size() < kWorstRegions) {
    const auto worst = std::max_element(errors.begin(), errors.end());
    if (*worst == 0) break;
    const int column = static_cast<int>(worst - errors.begin()) % across_;
    const int row = static_cast<int>(worst - errors.begin()) / across_;
    Region& region = regions.emplace_back(Region{column * kRegionSide, row * kRegionSide, 0});
    const int samples = channels * std::min(kRegionSide, source_.width - region.x) *
                        std::min(kRegionSide, source_.height - region.y);
    region.psnr = psnr(*worst / container::kCodeMax / container::kCodeMax / samples);
    for (int y = std::max(row - 1, 0); y < std::min(row + 2, down_); ++y) {
      for (int x = std::max(column - 1, 0); x < std::min(column + 2, across_); ++x)
        errors[y * across_ + x] = 0;
    }
  }
  return regions;
}

WorstRegions RegionFinder::worst(const CodePlanes& decoded) const {
  WorstRegions worst;
  std::vector<double> all_errors(static_cast<size_t>(across_) * down_);
  int all_channels = 0;
  for (int m = 0; m < model_.maps.count; ++m) {
    std::vector<double> errors(all_errors.size());
    int channels = 0;
    for (int c = model_.first_channel(m); c < model_.first_channel(m + 1); ++c) {
      if (!channel_varies(model_.channels[c])) continue;
      ++channels;
      add_to_squares(c, errors,
                     [wanted = source_.channels[c].data(), got = decoded.channels[c].data()](size_t i) {
                       const uint32_t error = std::abs(wanted[i] - got[i]);
                       return error * error;
                     });
    }
    std::transform(errors.begin(), errors.end(), all_errors.begin(), all_errors.begin(), std::plus<>());
    all_channels += channels;
    worst.of_each_map.push_back(worst_squares(std::move(errors), channels));
  }
  worst.of_all_maps = worst_squares(std::move(all_errors), all_channels);
  return worst;
}

Region RegionFinder::busiest(const Regions& regions) const {
  std::vector<double> detail(static_cast<size_t>(across_) * down_);
  const size_t diagonal = source_.height > 1 ? source_.width + 1 : 1;
  for (int c = 0; c < model_.channels.count; ++c) {
    add_to_squares(c, detail, [&, codes = source_.channels[c].data()](size_t i) -> uint32_t {
      return i < diagonal ? 0 : std::abs(codes[i] - codes[i - diagonal]);
    });
  }
  if (regions.empty()) {
    const int square = static_cast<int>(std::max_element(detail.begin(), detail.end()) - detail.begin());
    return {square % across_ * kRegionSide, square / across_ * kRegionSide, kMaxPsnr};
  }
  // The root makes many squares with some detail beat one hard edge in a void.
  const auto detail_around = [&](const Region& region) {
    const int column = region.x / kRegionSide;
    const int row = region.y / kRegionSide;
    double sum = 0;
    for (int y = std::max(row - kStartReach, 0); y <= std::min(row + kStartReach, down_ - 1); ++y) {
      for (int x = std::max(column - kStartReach, 0); x <= std::min(column + kStartReach, across_ - 1); ++x)
        sum += std::sqrt(detail[y * across_ + x]);
    }
    return sum;
  };
  return *std::max_element(regions.begin(), regions.end(), [&](const Region& a, const Region& b) {
    return detail_around(a) < detail_around(b);
  });
}

}  // namespace weft
