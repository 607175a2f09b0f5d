// The operators on images, which are [batch, channels, height, width], or have one axis fewer or more.
#include <algorithm>
#include <cmath>

#include "codegen/graph/limits.h"
#include "codegen/onnx/call.h"

namespace weft::codegen {
namespace {

int64_t divide_down(int64_t a, int64_t b) { return a / b - (a % b < 0 ? 1 : 0); }
int64_t divide_up(int64_t a, int64_t b) { return -divide_down(-a, b); }

enum AutoPad { kExplicit, kValid, kSameUpper, kSameLower };

// How a window moves along one axis.
struct Window {
  int64_t size = 1;  // Of the input.
  int64_t taps = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t before = 0;
  int64_t after = 0;

  [[nodiscard]] int64_t reach() const { return (taps - 1) * dilation + 1; }
  void share_padding(int64_t total, int auto_pad) {
    before = auto_pad == kSameUpper ? divide_down(total, 2) : total - divide_down(total, 2);
    after = total - before;
  }
};

int auto_pad_of(const Call& c) {
  return c.choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"});
}

std::vector<Window> windows_of(const Call& c, const std::vector<int64_t>& taps) {
  const size_t count = taps.size();
  require(count > 0 && c[0].rank() == std::ssize(taps) + 2,
          "its window needs a size for each axis of the image");
  const std::vector<int64_t> strides = c.list("strides", count, 1);
  const std::vector<int64_t> dilations = c.list("dilations", count, 1);
  const std::vector<int64_t> pads = c.list("pads", 2 * count, 0);
  std::vector<Window> windows;
  for (size_t i = 0; i < count; ++i) {
    Window w{c[0].fixed_size(static_cast<int>(2 + i)),
             taps[i],
             strides[i],
             dilations[i],
             pads[i],
             pads[count + i]};
    require(std::min({w.size, w.taps, w.stride, w.dilation}) > 0 && std::min(w.before, w.after) >= 0 &&
                std::max({w.reach(), w.stride, w.before, w.after}) <= kMostElements,
            "its window is wrong");
    if (auto_pad_of(c) >= kSameUpper) {
      const int64_t covered = (divide_up(w.size, w.stride) - 1) * w.stride + w.reach();
      w.share_padding(std::max<int64_t>(covered - w.size, 0), auto_pad_of(c));
    }
    windows.push_back(w);
  }
  return windows;
}

std::vector<Window> filter_windows(const Call& c) {
  require(c[1].rank() == 3 || c[1].rank() == 4, "only convolutions in one or two dimensions are supported");
  std::vector<int64_t> taps;
  for (int axis = 2; axis < c[1].rank(); ++axis) taps.push_back(c[1].fixed_size(axis));
  return windows_of(c, taps);
}

// A signal is an image with a width of 1.
Tensor with_axes(Tensor x, int rank) {
  Shape shape = x.shape();
  shape.resize(rank);
  return reshape(x, shape);
}

Convolve convolution_of(const Call& c, const std::vector<Window>& windows) {
  Convolve how;
  how.groups = static_cast<int>(c.integer("group", 1));
  for (size_t i = 0; i < windows.size(); ++i) {
    how.strides[i] = static_cast<int>(windows[i].stride);
    how.dilations[i] = static_cast<int>(windows[i].dilation);
    how.pad_before[i] = static_cast<int>(windows[i].before);
    how.pad_after[i] = static_cast<int>(windows[i].after);
  }
  return how;
}

Tensor convolution(Call& c) {
  const Convolve how = convolution_of(c, filter_windows(c));
  Tensor y = convolve(with_axes(c[0], 4), with_axes(c[1], 4), how);
  if (c.has(2)) y = y + on_axis(c[2], 1, 4);
  return with_axes(y, c[0].rank());
}

// Each of the output's phases, modulo the stride, is an ordinary convolution with its share of the taps. They
// are computed as the channels of one, and then interleaved.
Tensor transposed_convolution(Call& c) {
  std::vector<Window> windows = filter_windows(c);
  const std::vector<int64_t> extra = c.list("output_padding", windows.size(), 0);
  std::vector<int64_t> sizes = c.list("output_shape", windows.size(), 0);
  for (size_t i = 0; i < windows.size(); ++i) {
    Window& w = windows[i];
    const int64_t full = (w.size - 1) * w.stride + w.reach() + extra[i];
    if (sizes[i] == 0 && auto_pad_of(c) >= kSameUpper) sizes[i] = w.size * w.stride;
    // An output that is asked to be larger grows at its end.
    if (sizes[i] != 0) w.share_padding(std::max<int64_t>(full - sizes[i], 0), auto_pad_of(c));
    if (sizes[i] == 0) sizes[i] = full - w.before - w.after;
    require(sizes[i] > 0 && std::max(sizes[i], full) <= kMostElements, "its output's size is wrong");
  }
  windows.resize(2);
  sizes.resize(2, 1);

  Tensor filters = with_axes(c[1], 4);
  std::vector<Window> plain(2);
  for (int i = 0; i < 2; ++i) {
    const Window& w = windows[i];
    const int64_t first = std::min<int64_t>(divide_up(w.before - w.reach() + 1, w.stride), 0);
    const int64_t last = (w.stride - 1 + w.before) / w.stride;
    plain[i] = {w.size, last - first + 1,
                1,      1,
                -first, std::max<int64_t>(divide_up(sizes[i], w.stride) + last - w.size, 0)};
    // The filter's tap for a phase and a tap of the ordinary convolution, or -1.
    const auto tap = [&](int64_t both) {
      const int64_t at = both / plain[i].taps + w.before - (first + both % plain[i].taps) * w.stride;
      return at >= 0 && at < w.reach() && at % w.dilation == 0 ? at / w.dilation : -1;
    };
    const int64_t count = w.stride * plain[i].taps;
    filters = take(filters, 2 + i, count, [&](int64_t both) { return std::max<int64_t>(tap(both), 0); });
    filters = filters * along_axis(filters, 2 + i, count, [&](int64_t both) { return tap(both) >= 0; });
  }
  const Convolve how = convolution_of(c, plain);
  require(divides(how.groups, filters.extent(0)), "the groups must divide the channels");
  const Extent inputs = filters.extent(0) / how.groups;
  const Extent outputs = filters.extent(1) * how.groups;
  const Extent down = windows[0].stride;
  const Extent across = windows[1].stride;
  filters =
      reshape(filters, {how.groups, inputs, filters.extent(1), down, plain[0].taps, across, plain[1].taps});
  filters = reshape(transpose(filters, {0, 2, 3, 5, 1, 4, 6}),
                    {outputs * down * across, inputs, plain[0].taps, plain[1].taps});

  Tensor y = convolve(with_axes(c[0], 4), filters, how);
  const Shape small = y.shape();
  y = reshape(y, {small[0], outputs, down, across, small[2], small[3]});
  if (c.has(2)) y = y + on_axis(c[2], 1, 6);
  y = reshape(transpose(y, {0, 1, 4, 2, 5, 3}), {small[0], outputs, small[2] * down, small[3] * across});
  return with_axes(slice(slice(y, 2, 0, sizes[0]), 3, 0, sizes[1]), c[0].rank());
}

// Each axis becomes two, of windows and of their taps, and the taps are reduced.
Tensor pool(const Call& c, bool averages) {
  const std::vector<Window> windows = windows_of(c, c.integers("kernel_shape"));
  Tensor x = c[0];
  Shape unfolded{x.extent(0), x.extent(1)};
  Shape pooled = unfolded;
  std::vector<int> tap_axes;
  std::vector<std::vector<double>> shares;
  for (const Window& w : windows) {
    const int64_t room = w.before + w.size + w.after - w.reach();
    int64_t count = (c.flag("ceil_mode") ? divide_up(room, w.stride) : divide_down(room, w.stride)) + 1;
    if (c.flag("ceil_mode") && (count - 1) * w.stride >= w.before + w.size) --count;
    const auto position = [&](int64_t i) {
      return i / w.taps * w.stride + i % w.taps * w.dilation - w.before;
    };
    // A tap outside the image repeats the nearest of its window's taps inside, which changes no maximum.
    x = take(x, static_cast<int>(pooled.size()), count * w.taps, [&](int64_t i) {
      const int64_t at = position(i);
      const int64_t moves = at < 0 ? divide_up(-at, w.dilation)
                                   : std::min<int64_t>(divide_down(w.size - 1 - at, w.dilation), 0);
      return std::clamp<int64_t>(at + moves * w.dilation, 0, w.size - 1);
    });
    const bool counts_padding = c.flag("count_include_pad");
    std::vector<double>& share = shares.emplace_back(averages ? count * w.taps : 0);
    for (int64_t first = 0; first < std::ssize(share); first += w.taps) {
      const auto inside = [&](int64_t i) { return position(i) >= 0 && position(i) < w.size; };
      double counted = 0;
      for (int64_t i = first; i < first + w.taps; ++i)
        counted += (counts_padding ? position(i) < w.size + w.after : inside(i)) ? 1 : 0;
      for (int64_t i = first; i < first + w.taps; ++i) share[i] = inside(i) ? 1 / counted : 0;
    }
    pooled.emplace_back(count);
    unfolded.insert(unfolded.end(), {count, w.taps});
    tap_axes.push_back(static_cast<int>(unfolded.size()) - 1);
  }
  x = reshape(x, unfolded);
  if (!averages) return reshape(reduce(Reduction::max, x, tap_axes), pooled);
  double scale = 1;
  for (size_t i = 0; i < windows.size(); ++i) {
    if (std::ranges::count(shares[i], shares[i][0]) == std::ssize(shares[i])) {
      scale *= shares[i][0];
      continue;
    }
    Shape shape(unfolded.size());
    std::copy_n(&unfolded[tap_axes[i] - 1], 2, &shape[tap_axes[i] - 1]);
    x = x * constant(c.graph, shape, shares[i]);
  }
  return reshape(reduce(Reduction::sum, x, tap_axes) * scale, pooled);
}

// Where an output's sample lies among the input's.
double source_position(int transformation, double at, double scale, double from, double to) {
  switch (transformation) {
    case 0:
      return (at + 0.5) / scale - 0.5;
    case 1:
      return to > 1 ? (at + 0.5) / scale - 0.5 : 0;
    case 2:
      return from / 2 * (1 - to / (scale * from)) + (at + 0.5) / scale - 0.5;
    case 3:
      return scale * from > 1 ? at * (from - 1) / (scale * from - 1) : 0;
    case 4:
      return (at + 0.5) / scale;
    default:
      return at / scale;
  }
}

Tensor resize_axis(const Call& c, Tensor x, int axis, int64_t count, double scale) {
  // Upsample, and Resize as it first was, have no choices.
  const bool is_old = c.opset < 11;
  const int transformation = is_old ? -1
                                    : c.choice("coordinate_transformation_mode",
                                               {"half_pixel", "pytorch_half_pixel", "half_pixel_symmetric",
                                                "align_corners", "tf_half_pixel_for_nn", "asymmetric"});
  const int64_t size = x.fixed_size(axis);
  const auto source = [&](int64_t i) {
    return source_position(transformation, static_cast<double>(i), scale, static_cast<double>(size),
                           static_cast<double>(count));
  };
  const auto inside = [&](double at) { return std::clamp<int64_t>(bounded_integer(at), 0, size - 1); };
  const int radius = c.choice("mode", {"nearest", "linear", "cubic"});
  if (radius == 0) {
    const int rounding =
        is_old ? 2 : c.choice("nearest_mode", {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"});
    return take(x, axis, count, [&](int64_t i) {
      const double at = source(i);
      return inside(
          std::array{std::ceil(at - 0.5), std::floor(at + 0.5), std::floor(at), std::ceil(at)}[rounding]);
    });
  }
  require(!c.flag("antialias") || scale >= 1, "antialias is not supported");
  const double a = c.real("cubic_coeff_a", -0.75);
  const bool excludes = c.flag("exclude_outside");
  const auto weight = [&](int64_t i, int tap) {
    const double at = std::floor(source(i)) + tap;
    const double d = std::abs(at - source(i));
    if (excludes && (at < 0 || at >= static_cast<double>(size))) return 0.0;
    if (radius == 1) return 1 - d;
    return d <= 1 ? ((a + 2) * d - (a + 3)) * d * d + 1 : ((d - 5) * d + 8) * d * a - 4 * a;
  };
  std::optional<Tensor> sum;
  for (int tap = 1 - radius; tap <= radius; ++tap) {
    const Tensor samples =
        take(x, axis, count, [&](int64_t i) { return inside(std::floor(source(i)) + tap); });
    const Tensor term = samples * along_axis(x, axis, count, [&](int64_t i) {
                          double total = 0;
                          for (int other = 1 - radius; other <= radius; ++other) total += weight(i, other);
                          return weight(i, tap) / total;
                        });
    sum = sum ? *sum + term : term;
  }
  return *sum;
}

Tensor resize(Call& c) {
  static_cast<void>(c.choice("keep_aspect_ratio_policy", {"stretch"}));
  Tensor x = c[0];
  const std::vector<int> axes =
      c.find("axes") != nullptr ? axes_within(c.integers("axes"), x.rank()) : axes_from(0, x.rank());
  const std::vector<Extent> sizes = c.has(3) ? c.extents(3) : std::vector<Extent>();
  std::vector<double> scales;
  if (sizes.empty())
    scales = c.find("scales") != nullptr ? c.find("scales")->numbers : c.values(c.opset < 11 ? 1 : 2);
  require(sizes.size() + scales.size() == axes.size(), "it needs a size or a scale for each axis");
  for (size_t i = 0; i < axes.size(); ++i) {
    if (sizes.empty() ? scales[i] == 1 : sizes[i] == x.extent(axes[i])) continue;
    const auto size = static_cast<double>(x.fixed_size(axes[i]));
    const Extent count =
        sizes.empty() ? bounded_integer(std::floor(static_cast<float>(size * scales[i]))) : sizes[i];
    require(size > 0 && count.is_fixed() && count.factor > 0, "its output's size is wrong");
    x = resize_axis(c, x, axes[i], count.factor,
                    sizes.empty() ? scales[i] : static_cast<double>(count.factor) / size);
  }
  return x;
}

Extent block_size(const Call& c) {
  const int64_t size = c.integer("blocksize", 0);
  require(c[0].rank() == 4 && size > 0, "it needs an image and a block size");
  return size;
}

Tensor depth_to_space(Call& c) {
  const Extent b = block_size(c);
  const Shape s = c[0].shape();
  const Extent channels = s[1] / (b * b);
  const Tensor blocks =
      c.choice("mode", {"DCR", "CRD"}) == 0
          ? transpose(reshape(c[0], {s[0], b, b, channels, s[2], s[3]}), {0, 3, 4, 1, 5, 2})
          : transpose(reshape(c[0], {s[0], channels, b, b, s[2], s[3]}), {0, 1, 4, 2, 5, 3});
  return reshape(blocks, {s[0], channels, s[2] * b, s[3] * b});
}

Tensor space_to_depth(Call& c) {
  const Extent b = block_size(c);
  const Shape s = c[0].shape();
  const Tensor blocks = reshape(c[0], {s[0], s[1], s[2] / b, b, s[3] / b, b});
  return reshape(transpose(blocks, {0, 3, 5, 1, 2, 4}), {s[0], s[1] * b * b, s[2] / b, s[3] / b});
}

}  // namespace

OperatorTable image_operators() {
  return {
      {"Conv", convolution},
      {"ConvTranspose", transposed_convolution},
      {"MaxPool", [](Call& c) { return pool(c, false); }},
      {"AveragePool", [](Call& c) { return pool(c, true); }},
      {"GlobalMaxPool", [](Call& c) { return reduce(Reduction::max, c[0], axes_from(2, c[0].rank())); }},
      {"GlobalAveragePool", [](Call& c) { return mean(c[0], axes_from(2, c[0].rank())); }},
      {"Resize", resize},
      {"Upsample", resize},
      {"DepthToSpace", depth_to_space},
      {"SpaceToDepth", space_to_depth},
  };
}

}  // namespace weft::codegen
