#include "material/resample.h"

#include <tbb/blocked_range.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "material/normals.h"
#include "material/roles.h"
#include "material/srgb.h"

namespace weft {
namespace {

// Too small to show beside any real opacity, yet it gives wholly hidden texels their plain mean.
constexpr float kLeastWeight = 1e-18F;

// Converts an image's rows to and from values that can be averaged. Each texel has the image's
// channels, then a two-channel normal's Z, then the weight of its colour.
class LinearForm {
 public:
  LinearForm(const Image& image, std::span<const Channel> channels, ChannelView opacity)
      : image_(image), channels_(channels), normal_(channels_with(channels, Role::normal)) {
    if (!forms_normal(normal_)) normal_.clear();
    const std::vector<int> own_opacity = channels_with(channels, Role::opacity);
    opacity_ = own_opacity.empty() ? opacity : ChannelView{&image, own_opacity.front()};
    if (opacity_.image != nullptr) weighted_ = channels_with(channels, Role::color);
    planes_ = channels.size() + (normal_.size() == 2 ? 1 : 0) + (weighted_.empty() ? 0 : 1);
    all_srgb_ = std::ranges::all_of(channels, &Channel::srgb);
  }

  [[nodiscard]] size_t planes() const { return planes_; }

  void read(int y, std::span<float> row) const {
    if (all_srgb_ && image_.type() == SampleType::u8) {
      srgb_to_linear(image_.bytes().subspan(y * image_.row_samples(), image_.row_samples()), row);
      spread(row);
    } else {
      image_.read_row(y, row);
      spread(row);
      for (size_t c = 0; c < channels_.size(); ++c) {
        if (channels_[c].srgb) srgb_to_linear(row.subspan(c), planes_, image_.type());
      }
    }
    for (size_t i = 0; normal_.size() == 2 && i < row.size(); i += planes_) {
      row[i + channels_.size()] = static_cast<float>((stored_normal(&row[i], normal_)[2] + 1) / 2);
    }
    if (!weighted_.empty()) premultiply(y, row);
  }

  // Overwrites `row`.
  void write(std::span<float> row, Image& to, int y) const {
    for (size_t i = 0; !weighted_.empty() && i < row.size(); i += planes_) {
      for (const int c : weighted_) row[i + c] /= row[i + planes_ - 1];
    }
    for (size_t i = 0; !normal_.empty() && i < row.size(); i += planes_) renormalise(&row[i]);
    for (size_t c = 0; c < channels_.size(); ++c) {
      if (channels_[c].srgb) linear_to_srgb(row.subspan(c), planes_);
    }
    for (size_t x = 1; planes_ != channels_.size() && x < row.size() / planes_; ++x) {
      for (size_t c = 0; c < channels_.size(); ++c) row[x * channels_.size() + c] = row[x * planes_ + c];
    }
    to.write_row(y, row);
  }

 private:
  // Makes room for the extra planes.
  void spread(std::span<float> row) const {
    if (planes_ == channels_.size()) return;
    for (size_t x = image_.width(); x-- > 1;) {
      for (size_t c = channels_.size(); c-- > 0;) row[x * planes_ + c] = row[x * channels_.size() + c];
    }
  }

  void premultiply(int y, std::span<float> row) const {
    std::vector<float> opacities(opacity_.image->row_samples());
    opacity_.image->read_row(y, opacities);
    const size_t stride = opacity_.image->channels();
    for (size_t i = 0, from = opacity_.channel; i < row.size(); i += planes_, from += stride) {
      const float weight = std::clamp(opacities[from], kLeastWeight, 1.0F);
      for (const int c : weighted_) row[i + c] *= weight;
      row[i + planes_ - 1] = weight;
    }
  }

  void renormalise(float* texel) const {
    std::array<double, 3> vector = stored_normal(texel, normal_);
    if (normal_.size() == 2) vector[2] = 2.0 * texel[channels_.size()] - 1;
    const double length = std::sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
    for (size_t axis = 0; axis < normal_.size(); ++axis) {
      const double flat = axis == 2 ? 1 : 0;
      texel[normal_[axis]] = static_cast<float>(((length > 1e-6 ? vector[axis] / length : flat) + 1) / 2);
    }
  }

  const Image& image_;
  std::span<const Channel> channels_;
  std::vector<int> normal_;
  std::vector<int> weighted_;
  ChannelView opacity_;
  size_t planes_ = 0;
  bool all_srgb_ = false;
};

struct Tap {
  int source;
  double weight;
};
using Taps = std::vector<std::vector<Tap>>;  // For each texel along the filtered side.

Taps area_taps(int from, int to) {
  Taps taps(to);
  for (int i = 0; i < to; ++i) {
    // In units of 1/to of a source texel, every edge is a whole number.
    const int begin = i * from;
    const int end = begin + from;
    for (int source = begin / to; source * to < end; ++source) {
      const int overlap = std::min(end, (source + 1) * to) - std::max(begin, source * to);
      taps[i].push_back({source, static_cast<double>(overlap) / from});
    }
  }
  return taps;
}

Taps resize_taps(int from, int to, Wrap wrap) {
  if (to <= from) return area_taps(from, to);
  const auto inside = [&](int i) {
    return wrap == Wrap::repeat ? (i + from) % from : std::clamp(i, 0, from - 1);
  };
  Taps taps(to);
  for (int i = 0; i < to; ++i) {
    const double centre = (i + 0.5) * from / to - 0.5;
    const int left = static_cast<int>(std::floor(centre));
    taps[i] = {{inside(left), left + 1 - centre}, {inside(left + 1), centre - left}};
  }
  return taps;
}

using RowFunction = std::function<void(int y, std::span<float> row)>;

template <size_t kPlanes>
void average_quads(const float* upper, const float* lower, std::span<float> result) {
  for (size_t i = 0; i < result.size(); i += kPlanes) {
    for (size_t plane = 0; plane < kPlanes; ++plane) {
      const size_t left = 2 * i + plane;
      const size_t right = left + kPlanes;
      // filter()'s sums start from zero, and so are never -0.
      const double sum = 0.0 + ((double{upper[left]} + lower[left]) + (double{upper[right]} + lower[right]));
      result[i + plane] = static_cast<float>(sum / 4);
    }
  }
}

// What filter() gives, to the bit, where both sides halve exactly.
void halve(const RowFunction& read, int width, int height, size_t planes, const RowFunction& write) {
  static constexpr std::array kByPlanes{average_quads<1>, average_quads<2>, average_quads<3>,
                                        average_quads<4>, average_quads<5>, average_quads<6>};
  tbb::parallel_for(tbb::blocked_range<int>(0, height, 8), [&](const tbb::blocked_range<int>& rows) {
    std::vector<float> result(width * planes);
    std::vector<float> upper(2 * result.size());
    std::vector<float> lower(upper.size());
    for (int y = rows.begin(); y < rows.end(); ++y) {
      read(2 * y, upper);
      read(2 * y + 1, lower);
      kByPlanes.at(planes - 1)(upper.data(), lower.data(), result);
      write(y, result);
    }
  });
}

// Sums are doubles, so that a constant image stays exactly constant.
void filter(const RowFunction& read, int source_width, size_t planes, const Taps& across, const Taps& down,
            const RowFunction& write) {
  const tbb::blocked_range<size_t> all_rows(0, down.size(), 8);
  tbb::parallel_for(all_rows, [&](const tbb::blocked_range<size_t>& rows) {
    std::vector<float> source(source_width * planes);
    std::vector<double> columns(source.size());
    std::vector<float> result(across.size() * planes);
    for (size_t y = rows.begin(); y < rows.end(); ++y) {
      std::fill(columns.begin(), columns.end(), 0.0);
      for (const Tap tap : down[y]) {
        read(tap.source, source);
        for (size_t i = 0; i < source.size(); ++i) columns[i] += tap.weight * source[i];
      }
      for (size_t x = 0; x < across.size(); ++x) {
        for (size_t plane = 0; plane < planes; ++plane) {
          double sum = 0;
          for (const Tap tap : across[x]) sum += tap.weight * columns[tap.source * planes + plane];
          result[x * planes + plane] = static_cast<float>(sum);
        }
      }
      write(static_cast<int>(y), result);
    }
  });
}

}  // namespace

Image resample(const Image& image, std::span<const Channel> channels, int width, int height,
               std::array<Wrap, 2> wrap) {
  const LinearForm form(image, channels, {});
  Image result(width, height, image.channels(), image.type());
  filter([&](int y, std::span<float> row) { form.read(y, row); }, image.width(), form.planes(),
         resize_taps(image.width(), width, wrap[0]), resize_taps(image.height(), height, wrap[1]),
         [&](int y, std::span<float> row) { form.write(row, result, y); });
  return result;
}

Image repeat_texels(const Image& image, int width, int height) {
  Image result(width, height, image.channels(), image.type());
  const size_t texel_bytes = image.channels() * sample_bytes(image.type());
  const auto nearest = [](int i, int from, int to) {
    return (2 * static_cast<size_t>(i) + 1) * from / 2 / to;
  };
  std::byte* to = result.bytes().data();
  for (int y = 0; y < height; ++y) {
    const std::byte* row = &image.bytes()[nearest(y, image.height(), height) * image.width() * texel_bytes];
    for (int x = 0; x < width; ++x)
      to = std::copy_n(row + nearest(x, image.width(), width) * texel_bytes, texel_bytes, to);
  }
  return result;
}

std::vector<Image> filter_mips(const Image& top, std::span<const Channel> channels, int count,
                               ChannelView opacity) {
  const LinearForm form(top, channels, opacity);
  const int planes = static_cast<int>(form.planes());
  std::vector<Image> mips;
  Image above;  // The mip before, unrounded and in linear form.
  for (int mip = 1; mip <= count; ++mip) {
    const int width = mip_side(top.width(), mip);
    const int height = mip_side(top.height(), mip);
    // Boxes of boxes are exact only where whole texels nest.
    const bool nests = mip > 1 && above.width() % width == 0 && above.height() % height == 0;
    const Image& source = nests ? above : top;
    Image linear(width, height, planes, SampleType::f32);
    Image& result = mips.emplace_back(width, height, top.channels(), top.type());
    const auto read = [&](int y, std::span<float> row) {
      nests ? above.read_row(y, row) : form.read(y, row);
    };
    const auto write = [&](int y, std::span<float> row) {
      linear.write_row(y, row);
      form.write(row, result, y);
    };
    if (source.width() == 2 * width && source.height() == 2 * height) {
      halve(read, width, height, planes, write);
    } else {
      filter(read, source.width(), planes, area_taps(source.width(), width),
             area_taps(source.height(), height), write);
    }
    above = std::move(linear);
  }
  return mips;
}

}  // namespace weft
