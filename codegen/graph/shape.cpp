#include "codegen/graph/shape.h"

#include <fmt/format.h>

namespace weft::codegen {
namespace {

int64_t saturated_product(int64_t a, int64_t b) {
  int64_t product = 0;
  return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

}  // namespace

int64_t Extent::at(int64_t batch) const {
  int64_t size = factor;
  for (int i = 0; i < power; ++i) size = saturated_product(size, batch);
  return size;
}

Extent operator*(Extent a, Extent b) { return {saturated_product(a.factor, b.factor), a.power + b.power}; }

bool divides(Extent divisor, Extent extent) {
  return divisor.factor > 0 && extent.factor % divisor.factor == 0 && divisor.power <= extent.power;
}

Extent operator/(Extent extent, Extent divisor) {
  return {extent.factor / divisor.factor, extent.power - divisor.power};
}

Extent element_count(const Shape& shape) {
  Extent count;
  for (const Extent extent : shape) count = count * extent;
  return count;
}

std::vector<int64_t> sizes_at(const Shape& shape, int64_t batch) {
  std::vector<int64_t> sizes;
  sizes.reserve(shape.size());
  for (const Extent extent : shape) sizes.push_back(extent.at(batch));
  return sizes;
}

std::string extent_text(Extent extent) {
  std::vector<std::string> factors(extent.power, "N");
  if (extent.factor != 1 || extent.is_fixed()) factors.insert(factors.begin(), std::to_string(extent.factor));
  return fmt::format("{}", fmt::join(factors, "*"));
}

std::string shape_text(const Shape& shape) {
  std::vector<std::string> extents;
  extents.reserve(shape.size());
  for (const Extent extent : shape) extents.push_back(extent_text(extent));
  return fmt::format("[{}]", fmt::join(extents, ", "));
}

}  // namespace weft::codegen
