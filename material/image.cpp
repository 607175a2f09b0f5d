#include "material/image.h"

#include <algorithm>
#include <cstring>
#include <limits>

namespace weft {
namespace {

template <class Integer>
void to_floats(const std::byte* from, std::span<float> to) {
  for (size_t i = 0; i < to.size(); ++i) {
    Integer sample = 0;
    std::memcpy(&sample, from + i * sizeof sample, sizeof sample);
    to[i] = static_cast<float>(sample) / std::numeric_limits<Integer>::max();
  }
}

template <class Integer>
void from_floats(std::span<const float> from, std::byte* to) {
  // A half that float arithmetic left just short must still round up.
  constexpr double kHalf = 0.5 + 2e-7 * std::numeric_limits<Integer>::max();
  for (size_t i = 0; i < from.size(); ++i) {
    const double unit = std::min(1.0F, std::max(0.0F, from[i]));  // In this order, NaN gives 0.
    const auto sample = static_cast<Integer>(unit * std::numeric_limits<Integer>::max() + kHalf);
    std::memcpy(to + i * sizeof sample, &sample, sizeof sample);
  }
}

}  // namespace

Image::Image(int width, int height, int channels, SampleType type)
    : width_(width),
      height_(height),
      channels_(channels),
      type_(type),
      bytes_(row_samples() * height * sample_bytes(type)) {}

float Image::at(int x, int y, int channel) const {
  float value = 0;
  read(row_samples() * y + static_cast<size_t>(x) * channels_ + channel, {&value, 1});
  return value;
}

void Image::set(int x, int y, int channel, float value) {
  write(row_samples() * y + static_cast<size_t>(x) * channels_ + channel, {&value, 1});
}

void Image::read_row(int y, std::span<float> values) const {
  read(row_samples() * y, values.first(row_samples()));
}

void Image::write_row(int y, std::span<const float> values) {
  write(row_samples() * y, values.first(row_samples()));
}

void Image::read(size_t first, std::span<float> values) const {
  const std::byte* from = bytes_.data() + first * sample_bytes(type_);
  if (type_ == SampleType::u8) {
    to_floats<uint8_t>(from, values);
  } else if (type_ == SampleType::u16) {
    to_floats<uint16_t>(from, values);
  } else {
    std::memcpy(values.data(), from, values.size_bytes());
  }
}

void Image::write(size_t first, std::span<const float> values) {
  std::byte* to = bytes_.data() + first * sample_bytes(type_);
  if (type_ == SampleType::u8) {
    from_floats<uint8_t>(values, to);
  } else if (type_ == SampleType::u16) {
    from_floats<uint16_t>(values, to);
  } else {
    std::memcpy(to, values.data(), values.size_bytes());
  }
}

}  // namespace weft
