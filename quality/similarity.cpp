#include "quality/similarity.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <vector>

#include "quality/metrics.h"

namespace weft {
namespace {

constexpr int kPatchSide = 4;
constexpr double kFullScale = 65535;

// Sums over a quarter of a window. Integers are exact, which variances near zero need.
struct Patch {
  uint64_t squares = 0;  // Of both planes.
  uint64_t products = 0;
  uint32_t reference = 0;
  uint32_t decoded = 0;
  uint32_t count = 0;

  void add(uint32_t a, uint32_t b) { add({uint64_t{a} * a + uint64_t{b} * b, uint64_t{a} * b, a, b, 1}); }
  void add(const Patch& other) {
    squares += other.squares;
    products += other.products;
    reference += other.reference;
    decoded += other.decoded;
    count += other.count;
  }
};

inline Patch sum_patch(const uint16_t* reference, const uint16_t* decoded, const uint8_t* visible,
                       size_t stride, int columns, int rows) {
  Patch patch;
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x) {
      const size_t i = y * stride + x;
      if (visible == nullptr || visible[i] != 0) patch.add(reference[i], decoded[i]);
    }
  }
  return patch;
}

double window_similarity(const Patch& window) {
  constexpr double kMeanFloor = 0.01 * 0.01 * kFullScale * kFullScale;
  constexpr double kVarianceFloor = 0.03 * 0.03 * kFullScale * kFullScale;
  const double share = 1.0 / window.count;
  const double a = window.reference * share;
  const double b = window.decoded * share;
  const double variances = static_cast<double>(window.squares) * share - a * a - b * b;
  const double covariance = static_cast<double>(window.products) * share - a * b;
  return (2 * a * b + kMeanFloor) * (2 * covariance + kVarianceFloor) /
         ((a * a + b * b + kMeanFloor) * (variances + kVarianceFloor));
}

// The windows that start in one row of patches.
ErrorSums sum_windows(const std::vector<Patch>& patches, int across, int down, int row) {
  ErrorSums sums;
  for (int x = 0; x < across; ++x) {
    Patch window = patches[row * across + x];
    // A plane that is smaller than a window has one, of what there is.
    if ((x > 0 && x + 1 == across) || (row > 0 && row + 1 == down)) continue;
    if (across > 1) window.add(patches[row * across + x + 1]);
    if (down > 1) window.add(patches[(row + 1) * across + x]);
    if (across > 1 && down > 1) window.add(patches[(row + 1) * across + x + 1]);
    if (window.count == 0) continue;
    sums.similarity += window_similarity(window);
    ++sums.windows;
  }
  return sums;
}

}  // namespace

void ErrorSums::add(const ErrorSums& other) {
  squares += other.squares;
  samples += other.samples;
  worst = std::max(worst, other.worst);
  similarity += other.similarity;
  windows += other.windows;
}

double ErrorSums::psnr() const { return weft::psnr(samples == 0 ? 0 : squares / samples); }

ErrorSums compare_row(std::span<const uint16_t> reference, std::span<const uint16_t> decoded,
                      std::span<const uint8_t> visible) {
  uint64_t squares = 0;
  uint32_t samples = 0;
  uint16_t worst = 0;
  const auto add = [&](uint16_t a, uint16_t b) {
    const auto error = static_cast<uint16_t>(std::max(a, b) - std::min(a, b));
    squares += static_cast<uint32_t>(error) * error;
    worst = std::max(worst, error);
    ++samples;
  };
  for (size_t x = 0; visible.empty() && x < reference.size(); ++x) add(reference[x], decoded[x]);
  for (size_t x = 0; x < visible.size(); ++x) {
    if (visible[x] != 0) add(reference[x], decoded[x]);
  }
  return {static_cast<double>(squares) / (kFullScale * kFullScale), static_cast<double>(samples),
          worst / kFullScale};
}

ErrorSums compare_planes(std::span<const uint16_t> reference, std::span<const uint16_t> decoded, int width,
                         std::span<const uint8_t> visible) {
  const int height = static_cast<int>(reference.size() / width);
  const int across = (width + kPatchSide - 1) / kPatchSide;
  const int down = (height + kPatchSide - 1) / kPatchSide;
  std::vector<Patch> patches(static_cast<size_t>(across) * down);
  tbb::parallel_for(0, down, [&](int row) {
    for (int left = 0; left < width; left += kPatchSide) {
      const size_t corner = static_cast<size_t>(row) * kPatchSide * width + left;
      const int columns = std::min(kPatchSide, width - left);
      const int rows = std::min(kPatchSide, height - row * kPatchSide);
      const auto sum = [&](int wide, int high, const uint8_t* seen) {
        return sum_patch(&reference[corner], &decoded[corner], seen, width, wide, high);
      };
      // With constants, the usual case has no loop and no test.
      patches[row * across + left / kPatchSide] =
          visible.empty() && columns == kPatchSide && rows == kPatchSide
              ? sum(kPatchSide, kPatchSide, nullptr)
              : sum(columns, rows, visible.empty() ? nullptr : &visible[corner]);
    }
  });
  std::vector<ErrorSums> row_sums(down);
  tbb::parallel_for(0, down, [&](int row) {
    row_sums[row] = sum_windows(patches, across, down, row);
    for (int y = row * kPatchSide; y < std::min(height, (row + 1) * kPatchSide); ++y) {
      const size_t first = static_cast<size_t>(y) * width;
      row_sums[row].add(compare_row(reference.subspan(first, width), decoded.subspan(first, width),
                                    visible.empty() ? visible : visible.subspan(first, width)));
    }
  });
  ErrorSums total;
  for (const ErrorSums& row : row_sums) total.add(row);
  return total;
}

}  // namespace weft
