#include "material/tiling.h"

#include <algorithm>
#include <cmath>

namespace weft {
namespace {

constexpr int kShortestSide = 8;  // Below this, a ramp cannot be told from a tile.
constexpr int kSamplesInLine = 256;
// Artists hide the wrap in a groove or a joint, whose wall may take up this share of the side.
constexpr int kWallsInSide = 16;
constexpr double kRougherThanAnyWall = 1.5;
constexpr double kVisibleStep = 0.05;

// The mean difference between two columns (axis 0) or two rows.
double line_difference(const Image& image, int channel, int axis, int first, int second) {
  const int length = axis == 0 ? image.height() : image.width();
  const int count = std::min(length, kSamplesInLine);
  const auto at = [&](int line, int i) -> double {
    return axis == 0 ? image.at(line, i * length / count, channel)
                     : image.at(i * length / count, line, channel);
  };
  double sum = 0;
  for (int i = 0; i < count; ++i) sum += std::abs(at(first, i) - at(second, i));
  return sum / count;
}

// Whether the opposite edges differ by more than any two nearby lines do.
bool has_seam(const Image& image, int channel, int axis) {
  const int side = axis == 0 ? image.width() : image.height();
  if (side < kShortestSide) return false;
  const int wall = std::max(1, side / kWallsInSide);
  const double seam = line_difference(image, channel, axis, 0, side - 1);
  for (int line = 0; line + wall < side; ++line) {
    if (seam <= kRougherThanAnyWall * line_difference(image, channel, axis, line, line + wall) + kVisibleStep)
      return false;
  }
  return true;
}

Wrap measure_axis(std::span<const Map> maps, int axis) {
  for (const Map& map : maps) {
    const Image& image = map.levels.front();
    for (int c = 0; c < image.channels(); ++c) {
      // The two walls of a groove along the border face each other, so their normals differ the most.
      if (map.channels[c].role != Role::normal && has_seam(image, c, axis)) return Wrap::clamp;
    }
  }
  return Wrap::repeat;
}

}  // namespace

std::array<Wrap, 2> measure_wrap(std::span<const Map> maps) {
  return {measure_axis(maps, 0), measure_axis(maps, 1)};
}

}  // namespace weft
