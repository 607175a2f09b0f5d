#include "encoder/math/matrix.h"

#include <cmath>

namespace weft::encoder {
namespace {

void normalise(float* row, int count) {
  double squares = 0;
  for (int i = 0; i < count; ++i) squares += double{row[i]} * row[i];
  const auto scale = static_cast<float>(squares > 0 ? 1 / std::sqrt(squares) : 0);
  for (int i = 0; i < count; ++i) {
    row[i] *= scale;
    // Products of such leftovers would be subnormal, and slow.
    if (std::abs(row[i]) < 1e-9F) row[i] = 0;
  }
}

void orthonormalise(Matrix& basis) {
  const Kernels& k = kernels();
  Matrix done(basis.columns(), basis.rows());  // The finished rows, negated and transposed.
  Matrix overlaps(1, basis.rows());
  for (int row = 0; row < basis.rows(); ++row) {
    // Once is not enough in float when the eigenvalues lie far apart.
    for (int pass = 0; pass < 2 && row > 0; ++pass) {
      k.multiply({1, padded(row), basis.columns(), basis.from(row), done.from(), overlaps.from()});
      k.multiply({1, basis.stride(), row, overlaps.from(), basis.from(), basis.from(row), basis.from(row)});
    }
    normalise(basis[row], basis.columns());
    for (int i = 0; i < basis.columns(); ++i) done[i][row] = -basis[row][i];
  }
}

}  // namespace

Matrix Matrix::identity(int side) {
  Matrix matrix(side, side);
  for (int i = 0; i < side; ++i) matrix[i][i] = 1;
  return matrix;
}

void add_scatter(Rows<const float> samples, int count, Matrix& scatter) {
  kernels().multiply({scatter.rows(), scatter.stride(), count, Strided(samples).transposed(), samples,
                      scatter.from(), scatter.from()});
}

void refine_eigenvectors(const Matrix& scatter, Matrix& basis) {
  float trace = 0;
  for (int i = 0; i < scatter.rows(); ++i) trace += scatter[i][i];
  if (!(trace > kSmallestTrace)) return;
  Matrix next(basis.rows(), basis.columns());
  kernels().multiply(
      {basis.rows(), basis.stride(), basis.columns(), basis.from(), scatter.from(), next.from()});
  for (size_t i = 0; i < next.values().size(); ++i) {
    basis.values()[i] = next.values()[i] / trace + kEigenShift * basis.values()[i];
  }
  orthonormalise(basis);
}

}  // namespace weft::encoder
