// A schedule's kernels as entry points of a module.
#pragma once

#include "codegen/network/body.h"

namespace weft::codegen::network {

inline constexpr int kWeightsBinding = 0;
inline constexpr int kBatchBinding = 1;
inline constexpr int kFirstBufferBinding = 2;

// Shading languages promise only 65,535 groups across, so a larger dispatch goes on in further rows of
// groups.
inline constexpr int kMostGroupsAcross = 32768;

// The coefficients of a polynomial in the batch size, from the constant up.
using BatchPolynomial = std::vector<int64_t>;

struct Launch {
  std::string entry;  // With its `$`.
  BatchPolynomial threads;
  int group_size = 0;
  Uses uses;
};

// In floats. For a function, the batch size is the number of rows.
[[nodiscard]] BatchPolynomial buffer_size(const split::Schedule& schedule, int buffer);
// The most for which every index fits in an int.
[[nodiscard]] int64_t largest_batch(const split::Schedule& schedule);
// The parameter that stands for a buffer where there is host code.
[[nodiscard]] std::string buffer_parameter(const split::Schedule& schedule, int buffer);

// The module of a schedule that is a function must have $evaluate already. Where there is host code, the
// kernel's parameters are what it uses: buffers, weights and the batch size, in that order.
Launch add_kernel(ir::Module& module, const split::Schedule& schedule, int index,
                  const NetworkOptions& options, WeightStore& weights);

}  // namespace weft::codegen::network
