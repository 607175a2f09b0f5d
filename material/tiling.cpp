#include "material/tiling.h"

#include <cmath>

namespace weft {
namespace {

constexpr int kShortestSide = 8;  // Below this, a ramp cannot be told from a tile.
// Artists often hide the wrap in a joint between bricks or planks, so it may be a little rougher.
constexpr double kRougherOverall = 3;
constexpr double kRougherInOneChannel = 8;
constexpr double kVisibleStep = 0.05;

// The mean difference between two columns (axis 0) or two rows.
double line_difference(const Image& image, int channel, int axis, int first, int second) {
  const int length = axis == 0 ? image.height() : image.width();
  const auto at = [&](int line, int i) -> double {
    return axis == 0 ? image.at(line, i, channel) : image.at(i, line, channel);
  };
  double sum = 0;
  for (int i = 0; i < length; ++i) sum += std::abs(at(first, i) - at(second, i));
  return sum / length;
}

bool continues(std::span<const Map> maps, int axis) {
  bool measured = false;
  double all_seams = 0;
  double all_steps = 0;
  for (const Map& map : maps) {
    const Image& image = map.levels.front();
    const int last = (axis == 0 ? image.width() : image.height()) - 1;
    for (int c = 0; c < image.channels() && last + 1 >= kShortestSide; ++c) {
      const double seam = line_difference(image, c, axis, 0, last);
      const double step =
          (line_difference(image, c, axis, 0, 1) + line_difference(image, c, axis, last - 1, last)) / 2;
      if (seam > kRougherInOneChannel * step + kVisibleStep) return false;
      all_seams += seam;
      all_steps += step;
      measured = true;
    }
  }
  return measured && all_seams <= kRougherOverall * all_steps + 1.0 / 255;
}

}  // namespace

std::array<Wrap, 2> measure_wrap(std::span<const Map> maps) {
  return {continues(maps, 0) ? Wrap::repeat : Wrap::clamp, continues(maps, 1) ? Wrap::repeat : Wrap::clamp};
}

}  // namespace weft
