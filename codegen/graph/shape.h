// The sizes of tensors. One size, the batch, may be unknown until the code runs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft::codegen {

// factor * batch ^ power.
struct Extent {
  int64_t factor = 1;
  int power = 0;

  constexpr Extent(int64_t size = 1, int batches = 0) : factor(size), power(batches) {}
  [[nodiscard]] bool is_fixed() const { return power == 0; }
  [[nodiscard]] int64_t at(int64_t batch) const;
  friend bool operator==(const Extent&, const Extent&) = default;
};

inline constexpr Extent kBatch{1, 1};

// Saturates, so that a size from a file cannot wrap around.
[[nodiscard]] Extent operator*(Extent a, Extent b);
[[nodiscard]] bool divides(Extent divisor, Extent extent);
[[nodiscard]] Extent operator/(Extent extent, Extent divisor);

// Row-major: the last axis varies fastest.
using Shape = std::vector<Extent>;

[[nodiscard]] Extent element_count(const Shape& shape);
[[nodiscard]] std::vector<int64_t> sizes_at(const Shape& shape, int64_t batch);

// "3", "N" or "4*N*N", and "[N, 3]".
[[nodiscard]] std::string extent_text(Extent extent);
[[nodiscard]] std::string shape_text(const Shape& shape);

}  // namespace weft::codegen
