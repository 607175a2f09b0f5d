#include "material/channels.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "material/normals.h"

namespace weft {
namespace {

template <size_t kBytes>
void copy_samples(const Image& from, int from_channel, Image& to, int to_channel) {
  const std::byte* source = from.bytes().data() + from_channel * kBytes;
  std::byte* target = to.bytes().data() + to_channel * kBytes;
  const size_t source_stride = from.channels() * kBytes;
  const size_t target_stride = to.channels() * kBytes;
  const size_t texels = static_cast<size_t>(from.width()) * from.height();
  for (size_t i = 0; i < texels; ++i)
    std::memcpy(target + i * target_stride, source + i * source_stride, kBytes);
}

template <class Sample>
void include_samples(const Image& image, float largest, std::span<ValueRange> ranges) {
  // A whole number of texels and of vectors, so that each lane keeps to one channel.
  constexpr size_t kLanes = 48;
  const size_t count = image.bytes().size() / sizeof(Sample);
  std::array<Sample, kLanes> lows{};
  std::array<Sample, kLanes> highs{};
  lows.fill(std::numeric_limits<Sample>::max());
  highs.fill(std::numeric_limits<Sample>::lowest());
  const auto include = [&](size_t first, size_t lanes) {
    std::array<Sample, kLanes> samples{};
    std::memcpy(samples.data(), &image.bytes()[first * sizeof(Sample)], lanes * sizeof(Sample));
    for (size_t i = 0; i < lanes; ++i) {
      lows[i] = samples[i] < lows[i] ? samples[i] : lows[i];
      highs[i] = samples[i] > highs[i] ? samples[i] : highs[i];
    }
  };
  for (size_t first = 0; first + kLanes <= count; first += kLanes) include(first, kLanes);
  if (count % kLanes != 0) include(count - count % kLanes, count % kLanes);
  for (size_t i = 0; i < std::min(kLanes, count); ++i) {
    ValueRange& range = ranges[i % image.channels()];
    range = {std::min(range.low, lows[i] / largest), std::max(range.high, highs[i] / largest)};
  }
}

// Of 0 and -0, the one that comes first counts, so floats are taken in order.
void include_floats(const Image& image, std::span<ValueRange> ranges) {
  for_each_texel(image, [&](const float* texel) {
    for (int c = 0; c < image.channels(); ++c)
      ranges[c] = {std::min(ranges[c].low, texel[c]), std::max(ranges[c].high, texel[c])};
  });
}

// The channel that a letter names, or -1 for the alpha of an image without one.
int channel_of(char letter, int channels) {
  if (letter == 'A') return channels % 2 == 0 ? channels - 1 : -1;
  return channels < 3 ? 0 : static_cast<int>(kChannelLetters.find(letter));
}

}  // namespace

bool is_constant(const Image& image, int channel) {
  const float first = image.at(0, 0, channel);
  return every_texel(image, [&](const float* texel) { return texel[channel] == first; });
}

std::vector<ValueRange> value_ranges(std::span<const Image> levels) {
  std::vector<ValueRange> ranges(levels.front().channels());
  for (const Image& level : levels) {
    if (level.type() == SampleType::u8) include_samples<uint8_t>(level, UINT8_MAX, ranges);
    if (level.type() == SampleType::u16) include_samples<uint16_t>(level, UINT16_MAX, ranges);
    if (level.type() == SampleType::f32) include_floats(level, ranges);
  }
  return ranges;
}

void copy_channel(const Image& from, int from_channel, Image& to, int to_channel) {
  if (from.type() != to.type()) {
    for (int y = 0; y < from.height(); ++y) {
      for (int x = 0; x < from.width(); ++x) to.set(x, y, to_channel, from.at(x, y, from_channel));
    }
  } else if (from.type() == SampleType::u8) {
    copy_samples<1>(from, from_channel, to, to_channel);
  } else if (from.type() == SampleType::u16) {
    copy_samples<2>(from, from_channel, to, to_channel);
  } else {
    copy_samples<4>(from, from_channel, to, to_channel);
  }
}

void fill_channel(Image& image, int channel, float value) {
  change_each_texel(image, [&](float* texel) { texel[channel] = value; });
}

void invert_channel(Image& image, int channel) {
  change_each_texel(image, [&](float* texel) { texel[channel] = 1 - texel[channel]; });
}

Image swizzle(Image image, std::string_view letters) {
  const int count = static_cast<int>(letters.size());
  bool unchanged = count == image.channels();
  for (int c = 0; c < count; ++c) unchanged = unchanged && channel_of(letters[c], image.channels()) == c;
  if (unchanged) return image;

  Image result(image.width(), image.height(), count, image.type());
  for (int c = 0; c < count; ++c) {
    const int source = channel_of(letters[c], image.channels());
    source < 0 ? fill_channel(result, c, 1) : copy_channel(image, source, result, c);
  }
  return result;
}

Image convert_samples(Image image, SampleType type) {
  if (image.type() == type) return image;
  Image result(image.width(), image.height(), image.channels(), type);
  std::vector<float> row(image.row_samples());
  for (int y = 0; y < image.height(); ++y) {
    image.read_row(y, row);
    result.write_row(y, row);
  }
  return result;
}

void flip_vertically(Image& image) {
  const size_t row_bytes = image.row_samples() * sample_bytes(image.type());
  const auto row = [&](int y) { return image.bytes().data() + y * row_bytes; };
  for (int y = 0; y < image.height() / 2; ++y)
    std::swap_ranges(row(y), row(y + 1), row(image.height() - 1 - y));
}

void flip_horizontally(Image& image) {
  const size_t texel_bytes = image.channels() * sample_bytes(image.type());
  for (int y = 0; y < image.height(); ++y) {
    const auto texel = [&](size_t x) { return image.bytes().data() + (x + image.width() * y) * texel_bytes; };
    for (int x = 0; x < image.width() / 2; ++x) {
      std::swap_ranges(texel(x), texel(x + 1), texel(image.width() - 1 - x));
    }
  }
}

size_t replace_non_finite(Image& image) {
  if (image.type() != SampleType::f32) return 0;
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  std::vector<float> least(image.channels(), kInfinity);
  std::vector<float> most(image.channels(), -kInfinity);
  size_t count = 0;
  for_each_texel(image, [&](const float* texel) {
    for (int c = 0; c < image.channels(); ++c) {
      if (std::isfinite(texel[c])) {
        least[c] = std::min(least[c], texel[c]);
        most[c] = std::max(most[c], texel[c]);
      } else {
        ++count;
      }
    }
  });
  if (count == 0) return 0;
  change_each_texel(image, [&](float* texel) {
    for (int c = 0; c < image.channels(); ++c) {
      const bool has_range = least[c] <= most[c];
      texel[c] = std::isnan(texel[c]) || !has_range ? 0 : std::clamp(texel[c], least[c], most[c]);
    }
  });
  return count;
}

Image image_for_export(const Image& image, const std::vector<Channel>& channels) {
  if (image.channels() != 2 || channels[1].role == Role::opacity || channels[1].role == Role::mask)
    return image;
  Image result(image.width(), image.height(), 3, image.type());
  for (int c = 0; c < 2; ++c) copy_channel(image, c, result, c);
  if (channels[0].role == Role::normal && channels[1].role == Role::normal) {
    constexpr int kXy[] = {0, 1};
    change_each_texel(
        result, [&](float* texel) { texel[2] = static_cast<float>((stored_normal(texel, kXy)[2] + 1) / 2); });
  }
  return result;
}

}  // namespace weft
