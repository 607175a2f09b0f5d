#include "import/gltf/mapped_texels.h"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace weft {
namespace {

using Mask = std::vector<uint8_t>;
using Wraps = std::array<GltfWrap, 2>;

constexpr double kEndless = std::numeric_limits<double>::infinity();
// A triangle that goes down the texture more often than this takes its columns whole, which bounds the work.
constexpr int kMostRepeats = 4;

// Texels along one axis, before wrapping. `last` is one of them.
struct TexelRun {
  int64_t first;
  int64_t last;
};

struct Extent {
  double low = kEndless;
  double high = -kEndless;

  void add(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  [[nodiscard]] TexelRun texels() const {
    const auto first = static_cast<int64_t>(std::floor(low));
    return {first, std::max(first, static_cast<int64_t>(std::ceil(high)) - 1)};
  }
};

// Calls visit(first, last) for the one to three runs of the texture that `run` lands on.
template <class Visit>
void for_each_wrapped(TexelRun run, int64_t side, GltfWrap wrap, const Visit& visit) {
  if (wrap == GltfWrap::clamp)
    return visit(std::clamp<int64_t>(run.first, 0, side - 1), std::clamp<int64_t>(run.last, 0, side - 1));
  const int64_t period = wrap == GltfWrap::mirror ? 2 * side : side;
  const int64_t start = (run.first % period + period) % period;
  const int64_t end = start + std::min(run.last - run.first + 1, period);
  for (int64_t at = start; at < end; at += side - at % side) {
    const int64_t first = at % side;
    const int64_t last = std::min(first + end - at, side) - 1;
    at % period < side ? visit(first, last) : visit(side - 1 - last, side - 1 - first);
  }
}

// A row of a triangle costs the same however wide it is, as only where its run starts and ends is noted.
class TriangleCanvas {
 public:
  TriangleCanvas(int width, int height)
      : width_(width), height_(height), run_ends_(static_cast<size_t>(width) * height) {}

  void draw(const UvTriangle& triangle, Wraps wrap) {
    Corners corners;
    Extent down;
    for (size_t i = 0; i < 3; ++i) {
      corners[i] = {static_cast<double>(triangle[i][0]) * width_,
                    static_cast<double>(triangle[i][1]) * height_};
      down.add(corners[i][1]);
    }
    TexelRun rows = down.texels();
    if (wrap[1] == GltfWrap::clamp) {
      rows = {std::clamp<int64_t>(rows.first, 0, height_ - 1),
              std::clamp<int64_t>(rows.last, 0, height_ - 1)};
    } else if (rows.last - rows.first > kMostRepeats * height_) {
      const TexelRun columns = extent_between(corners, -kEndless, kEndless).texels();
      for (int y = 0; y < height_; ++y) draw_run(columns, y, wrap[0]);
      return;
    }
    for (int64_t row = rows.first; row <= rows.last; ++row) {
      // The end rows take all that is clamped to them.
      const auto top = static_cast<double>(row);
      const Extent across =
          extent_between(corners, row == rows.first ? -kEndless : top, row == rows.last ? kEndless : top + 1);
      for_each_wrapped({row, row}, height_, wrap[1],
                       [&](int64_t y, int64_t /*same*/) { draw_run(across.texels(), y, wrap[0]); });
    }
  }

  [[nodiscard]] Mask mask() const {
    Mask texels(run_ends_.size());
    for (size_t row = 0; row < texels.size(); row += width_) {
      for (int x = 0, end = 0; x < width_; ++x) {
        end = std::max<int>(end, run_ends_[row + x]);
        texels[row + x] = x < end ? 1 : 0;
      }
    }
    return texels;
  }

 private:
  using Corners = std::array<std::array<double, 2>, 3>;

  // Across, of the part of the triangle between two heights.
  static Extent extent_between(const Corners& corners, double top, double bottom) {
    Extent across;
    for (size_t i = 0; i < 3; ++i) {
      const auto [x, y] = corners[i];
      const auto [next_x, next_y] = corners[(i + 1) % 3];
      if (y >= top && y <= bottom) across.add(x);
      for (const double cut : {top, bottom}) {
        if (std::min(y, next_y) < cut && cut < std::max(y, next_y))
          across.add(x + (next_x - x) * (cut - y) / (next_y - y));
      }
    }
    return across;
  }

  void draw_run(TexelRun columns, int64_t y, GltfWrap wrap) {
    for_each_wrapped(columns, width_, wrap, [&](int64_t first, int64_t last) {
      uint16_t& end = run_ends_[y * width_ + first];
      end = std::max(end, static_cast<uint16_t>(last + 1));
    });
  }

  int64_t width_;
  int64_t height_;
  std::vector<uint16_t> run_ends_;  // Past the longest run that starts at each texel.
};

// The samplers' wrap modes, but for those that --wrap has overridden.
Wraps as_the_material_wraps(Wraps wrap, const Material& material) {
  for (size_t axis = 0; axis < 2; ++axis) {
    const bool repeats = material.wrap[axis] == Wrap::repeat;
    if (repeats != (wrap[axis] == GltfWrap::repeat))
      wrap[axis] = repeats ? GltfWrap::repeat : GltfWrap::clamp;
  }
  return wrap;
}

// Resizes a mask's lines from `side` texels to `count`, and sets each one that has a set texel within the
// margin. The result is transposed, so that a second call does the other axis.
Mask widen_lines(const Mask& mask, int side, int count, GltfWrap wrap) {
  const size_t lines = mask.size() / side;
  const double scale = static_cast<double>(side) / count;
  std::vector<std::array<int64_t, 3>> reaches;  // A texel of the result, and a run that it looks at.
  for (int64_t at = 0; at < count; ++at) {
    const Extent reach{static_cast<double>(at - kFilterMargin) * scale,
                       static_cast<double>(at + 1 + kFilterMargin) * scale};
    for_each_wrapped(reach.texels(), side, wrap, [&](int64_t first, int64_t last) {
      reaches.push_back({at, first, last});
    });
  }
  Mask widened(lines * count);
  std::vector<int> set_before(side + 1);
  for (size_t line = 0; line < lines; ++line) {
    for (int i = 0; i < side; ++i) set_before[i + 1] = set_before[i] + mask[line * side + i];
    for (const auto& [at, first, last] : reaches) {
      if (set_before[last + 1] > set_before[first]) widened[at * lines + line] = 1;
    }
  }
  return widened;
}

}  // namespace

std::vector<uint8_t> touched_texels(const Mapping& mapping, const Material& material) {
  TriangleCanvas canvas(material.width, material.height);
  for (const auto& [wrap, triangles] : mapping.triangles) {
    const Wraps other = as_the_material_wraps(wrap, material);
    for (const UvTriangle& triangle : triangles) {
      canvas.draw(triangle, wrap);
      if (other != wrap) canvas.draw(triangle, other);
    }
  }
  return canvas.mask();
}

std::vector<std::vector<uint8_t>> mapped_texels(const Mapping& mapping, const Material& material) {
  // A margin that is mirrored or clamped at an edge stays among the texels that it has already.
  Wraps wrap = as_the_material_wraps({GltfWrap::clamp, GltfWrap::clamp}, material);
  for (const auto& entry : mapping.triangles) {
    for (size_t axis = 0; axis < 2; ++axis) {
      if (entry.first[axis] == GltfWrap::repeat) wrap[axis] = GltfWrap::repeat;
    }
  }
  const Mask touched = touched_texels(mapping, material);
  std::vector<Mask> mips(mip_count(material.width, material.height));
  tbb::parallel_for(0, static_cast<int>(mips.size()), [&](int mip) {
    const Mask turned = widen_lines(touched, material.width, mip_side(material.width, mip), wrap[0]);
    mips[mip] = widen_lines(turned, material.height, mip_side(material.height, mip), wrap[1]);
  });
  return mips;
}

double unmapped_share(const Material& material) {
  if (material.mapped.empty()) return 0;
  const Mask& top = material.mapped.front();
  return static_cast<double>(std::count(top.begin(), top.end(), 0)) / static_cast<double>(top.size());
}

}  // namespace weft
