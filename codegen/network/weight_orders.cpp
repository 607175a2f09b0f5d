#include "codegen/network/weight_orders.h"

#include <fmt/core.h>
#include <half.h>

#include <bit>
#include <cmath>
#include <stdexcept>

namespace weft::codegen::network {
namespace {

uint16_t half_bits_of_weight(const split::Dense& layer, float weight) {
  const Imath::half rounded(weight);
  if (rounded.isInfinity() && std::isfinite(weight)) {
    throw std::invalid_argument(fmt::format(
        "{}: a weight of {} is too large for 16 bits; use --precision f32", layer.origin, weight));
  }
  return rounded.bits();
}

// `place(output, input)` counts values from the start of a matrix, which has `size` of them.
template <class Place>
std::vector<uint32_t> reordered(const split::Dense& layer, bool halves, size_t size, const Place& place) {
  std::vector<uint32_t> words(layer.matrices * size / (halves ? 2 : 1));
  const float* weight = layer.weights.data();
  for (int matrix = 0; matrix < layer.matrices; ++matrix) {
    for (int n = 0; n < layer.outputs; ++n) {
      for (int k = 0; k < layer.inputs; ++k, ++weight) {
        const size_t at = matrix * size + place(n, k);
        if (halves) {
          words[at / 2] |= uint32_t{half_bits_of_weight(layer, *weight)} << (at % 2 * 16);
        } else {
          words[at] = std::bit_cast<uint32_t>(*weight);
        }
      }
    }
  }
  return words;
}

}  // namespace

float rounded_to_half(const split::Dense& layer, float weight) {
  return imath_half_to_float(half_bits_of_weight(layer, weight));
}

int panel_width(int outputs) { return rounded_up(groups_of(outputs, groups_of(outputs, 16)), 4); }

std::vector<uint32_t> in_panels(const split::Dense& layer) {
  const int width = panel_width(layer.outputs);
  return reordered(layer, false, rounded_up(layer.outputs, width) * layer.inputs,
                   [&](int n, int k) { return (n / width * layer.inputs + k) * width + n % width; });
}

std::vector<uint32_t> in_tiles(const split::Dense& layer) {
  const int across = groups_of(layer.inputs, kTileSide);
  return reordered(layer, true, rounded_up(layer.outputs, kTileSide) * across * kTileSide, [&](int n, int k) {
    return (n / 16 * across + k / 16) * 256 + n % 16 / 2 * 32 + k % 16 / 4 * 8 + n % 2 * 4 + k % 4;
  });
}

int row_halves(const split::Dense& layer) { return rounded_up(layer.inputs, 8); }
int matrix_halves(const split::Dense& layer) { return rounded_up(layer.outputs * row_halves(layer), 32); }

std::vector<uint32_t> in_rows(const split::Dense& layer) {
  return reordered(layer, true, matrix_halves(layer),
                   [&](int n, int k) { return n * row_halves(layer) + k; });
}

}  // namespace weft::codegen::network
