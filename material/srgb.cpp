#include "material/srgb.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

namespace weft {
namespace {

constexpr int kEncodeSteps = 4096;

float decode(double stored) {
  const double linear = stored <= 0.04045 ? stored / 12.92 : std::pow((stored + 0.055) / 1.055, 2.4);
  return static_cast<float>(std::min<double>(linear, std::numeric_limits<float>::max()));
}

float encode(double linear) {
  return static_cast<float>(linear <= 0.0031308 ? linear * 12.92 : 1.055 * std::pow(linear, 1 / 2.4) - 0.055);
}

std::vector<float> tabulate(int steps, float (*function)(double)) {
  std::vector<float> table(steps + 1);
  for (int i = 0; i <= steps; ++i) table[i] = function(static_cast<double>(i) / steps);
  return table;
}

template <int kLargest>
const float* decoded_integers() {
  static const std::vector<float> table = tabulate(kLargest, decode);
  return table.data();
}

template <int kLargest>
void decode_integers(std::span<float> values, size_t stride) {
  const float* table = decoded_integers<kLargest>();
  for (size_t i = 0; i < values.size(); i += stride) {
    values[i] = table[static_cast<int>(values[i] * (2 * kLargest) + 1) / 2];
  }
}

}  // namespace

void srgb_to_linear(std::span<float> values, size_t stride, SampleType source) {
  if (source == SampleType::u8) return decode_integers<255>(values, stride);
  if (source == SampleType::u16) return decode_integers<65535>(values, stride);
  for (size_t i = 0; i < values.size(); i += stride) values[i] = decode(values[i]);
}

void srgb_to_linear(std::span<const std::byte> stored, std::span<float> values) {
  const float* table = decoded_integers<255>();
  for (size_t i = 0; i < stored.size(); ++i) values[i] = table[std::to_integer<uint8_t>(stored[i])];
}

void linear_to_srgb(std::span<float> values, size_t stride) {
  // Against the square root the curve is nearly straight, so interpolation is good to 16 bits.
  static const std::vector<float> table =
      tabulate(kEncodeSteps, [](double root) { return encode(root * root); });
  for (size_t i = 0; i < values.size(); i += stride) {
    if (!(values[i] > 0 && values[i] <= 1)) {
      values[i] = encode(values[i]);
      continue;
    }
    const float position = std::sqrt(values[i]) * kEncodeSteps;
    const int step = std::min(static_cast<int>(position), kEncodeSteps - 1);
    values[i] = table[step] + (table[step + 1] - table[step]) * (position - static_cast<float>(step));
  }
}

}  // namespace weft
