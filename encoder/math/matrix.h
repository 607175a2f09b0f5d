#pragma once

#include <tbb/cache_aligned_allocator.h>

#include <vector>

#include "encoder/math/kernels.h"

namespace weft::encoder {

using Floats = std::vector<float, tbb::cache_aligned_allocator<float>>;

// Row-major, with rows padded by zeros to a multiple of kRowMultiple.
class Matrix {
 public:
  Matrix() = default;
  Matrix(int rows, int columns)
      : rows_(rows), columns_(columns), values_(static_cast<size_t>(rows) * padded(columns)) {}
  [[nodiscard]] static Matrix identity(int side);

  [[nodiscard]] int rows() const { return rows_; }
  [[nodiscard]] int columns() const { return columns_; }
  [[nodiscard]] int stride() const { return padded(columns_); }
  [[nodiscard]] Floats& values() { return values_; }
  [[nodiscard]] const Floats& values() const { return values_; }

  float* operator[](int row) { return values_.data() + static_cast<size_t>(row) * stride(); }
  const float* operator[](int row) const { return values_.data() + static_cast<size_t>(row) * stride(); }
  [[nodiscard]] Rows<float> from(int row = 0) { return {(*this)[row], stride()}; }
  [[nodiscard]] Rows<const float> from(int row = 0) const { return {(*this)[row], stride()}; }

  void clear() { std::fill(values_.begin(), values_.end(), 0.0F); }

 private:
  int rows_ = 0;
  int columns_ = 0;
  Floats values_;
};

// scatter += samples' * samples, for the first `count` rows of `samples`.
void add_scatter(Rows<const float> samples, int count, Matrix& scatter);

// Added to every eigenvalue, so that a direction that the scatter lacks stays as it was.
inline constexpr float kEigenShift = 1e-6F;
inline constexpr float kSmallestTrace = 1e-24F;

// One round of orthogonal iteration: the rows of `basis` move towards the leading eigenvectors of
// `scatter`, largest first, and come out orthonormal.
void refine_eigenvectors(const Matrix& scatter, Matrix& basis);

}  // namespace weft::encoder
