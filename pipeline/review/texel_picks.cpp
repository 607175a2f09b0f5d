#include "pipeline/review/texel_picks.h"

#include <algorithm>
#include <numeric>
#include <random>

#include "formats/container/blocks.h"

namespace weft {
namespace {

constexpr size_t kSampleSide = 512;

template <class Value>
std::vector<Value> picked(std::span<const Value> plane, const std::vector<size_t>& texels) {
  std::vector<Value> values(texels.size());
  std::ranges::transform(texels, values.begin(), [&](size_t texel) { return plane[texel]; });
  return values;
}

}  // namespace

TexelPicks TexelPicks::of_region(int width, int height, const Region& region) {
  TexelPicks picks(std::min(kRegionSide, width - region.x), std::min(kRegionSide, height - region.y));
  for (size_t i = 0; i < picks.texels_.size(); ++i)
    picks.texels_[i] = (region.y + i / picks.width_) * width + region.x + i % picks.width_;
  return picks;
}

TexelPicks TexelPicks::sample(int width, int height) {
  constexpr size_t kSide = container::kBlockSide;
  constexpr size_t kAcross = kSampleSide / kSide;
  constexpr size_t kCount = kAcross * kAcross;
  const size_t across = width / kSide;
  const size_t blocks = across * (height / kSide);
  if (blocks <= kCount) {
    TexelPicks all(width, height);
    std::iota(all.texels_.begin(), all.texels_.end(), size_t{0});
    return all;
  }
  TexelPicks picks(kSampleSide, kSampleSide);
  // Anywhere in each run of blocks, since a fixed step could fall in with a pattern such as bricks.
  std::minstd_rand random;
  for (size_t run = 0; run < kCount; ++run) {
    const size_t block = (run * blocks + random() % blocks) / kCount;
    for (size_t i = 0; i < kSide * kSide; ++i) {
      picks.texels_[(run / kAcross * kSide + i / kSide) * kSampleSide + run % kAcross * kSide + i % kSide] =
          (block / across * kSide + i / kSide) * width + block % across * kSide + i % kSide;
    }
  }
  return picks;
}

CodePlanes TexelPicks::from(const CodePlanes& planes) const {
  CodePlanes part{width_, height_, {}};
  for (const std::vector<uint16_t>& channel : planes.channels)
    part.channels.push_back(picked(std::span(channel), texels_));
  return part;
}

std::vector<uint8_t> TexelPicks::from(TexelMask mask) const {
  return mask.empty() ? std::vector<uint8_t>() : picked(mask, texels_);
}

}  // namespace weft
