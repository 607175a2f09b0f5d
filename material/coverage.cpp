#include "material/coverage.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "material/channels.h"

namespace weft {
namespace {

constexpr size_t kFewestTexels = 16;
constexpr double kCloseEnough = 0.001;  // A smaller miss is not worth changing any value for.
constexpr double kWorstMiss = 0.01;     // A larger one is worth splitting equal texels for.

// The covered texels are those above `value`, and `covered_ties` of the `ties` that equal it.
struct Split {
  float value = 0;
  size_t ties = 0;
  size_t covered_ties = 0;
  float pivot = 0;  // The opacity that moves to the cutoff.
};

Split find_split(std::vector<float> values, size_t wanted) {
  const auto last_covered = values.end() - static_cast<ptrdiff_t>(std::max<size_t>(wanted, 1));
  std::nth_element(values.begin(), last_covered, values.end());
  Split split{.value = *last_covered};
  size_t above = 0;
  float next_down = 0;
  float next_up = 1;
  for (const float value : values) {
    above += value > split.value ? 1 : 0;
    split.ties += value == split.value ? 1 : 0;
    if (value > split.value) next_up = std::min(next_up, value);
    if (value < split.value) next_down = std::max(next_down, value);
  }
  split.covered_ties = split.value > 0 ? wanted - above : 0;
  split.pivot = split.value;
  const size_t miss = std::min(split.covered_ties, split.ties - split.covered_ties);
  if (static_cast<double>(miss) <= kWorstMiss * static_cast<double>(values.size())) {
    const bool all = miss != split.covered_ties;
    split.covered_ties = all ? split.ties : 0;
    split.pivot = (split.value + (all ? next_down : next_up)) / 2;
  }
  return split;
}

// The values that `type` can hold on either side of the cutoff.
std::pair<float, float> around_cutoff(float cutoff, SampleType type) {
  if (type == SampleType::f32) return {std::nextafter(cutoff, 0.0F), cutoff};
  const float largest = type == SampleType::u8 ? 255 : 65535;
  float step = std::floor(cutoff * largest);
  if (step / largest < cutoff) ++step;
  return {(step - 1) / largest, step / largest};
}

float bend(float value, float pivot, float cutoff) {
  if (value <= 0 || value >= 1) return value;
  return value < pivot ? value / pivot * cutoff : cutoff + (value - pivot) / (1 - pivot) * (1 - cutoff);
}

}  // namespace

double coverage(const Image& image, int channel, float cutoff) {
  size_t covered = 0;
  for_each_texel(image, [&](const float* texel) { covered += texel[channel] >= cutoff ? 1 : 0; });
  return static_cast<double>(covered) / image.width() / image.height();
}

void keep_coverage(Image& mip, int channel, float cutoff, double target) {
  const size_t texels = static_cast<size_t>(mip.width()) * mip.height();
  const double tolerance = std::max(kCloseEnough, 0.5 / static_cast<double>(texels));
  if (texels < kFewestTexels || std::abs(coverage(mip, channel, cutoff) - target) <= tolerance) return;

  std::vector<float> values;
  values.reserve(texels);
  for_each_texel(mip, [&](const float* texel) { values.push_back(texel[channel]); });
  const Split split = find_split(std::move(values), std::llround(target * static_cast<double>(texels)));
  const std::pair<float, float> sides = around_cutoff(cutoff, mip.type());
  size_t owed = split.ties / 2;  // Spreads the covered ties evenly.
  change_each_texel(mip, [&](float* texel) {
    bool covered = texel[channel] > split.value;
    if (texel[channel] == split.value) {
      owed += split.covered_ties;
      covered = owed >= split.ties;
      owed %= split.ties;
    }
    const float bent = bend(texel[channel], split.pivot, cutoff);
    texel[channel] = covered ? std::max(bent, sides.second) : std::min(bent, sides.first);
  });
}

bool looks_cut_out(const Image& image, int channel) {
  size_t clear = 0;
  size_t solid = 0;
  for_each_texel(image, [&](const float* texel) {
    clear += texel[channel] < 0.1F ? 1 : 0;
    solid += texel[channel] > 0.9F ? 1 : 0;
  });
  const size_t texels = static_cast<size_t>(image.width()) * image.height();
  const size_t between = texels - clear - solid;
  // Soft edges are a small part of the image, and no larger than the shapes that they surround.
  return between * 10 < texels && between < std::min(clear, solid);
}

}  // namespace weft
