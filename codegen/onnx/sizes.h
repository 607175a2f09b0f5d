// Exporters compute shapes with ordinary operators, starting from Shape. Such a tensor is a constant unless
// it has the batch in it. To read it even then, it is worked out for a few batch sizes.
#pragma once

#include <array>
#include <map>

#include "codegen/graph/builder.h"
#include "codegen/graph/interpreter.h"

namespace weft::codegen {

class SizeTensors {
 public:
  // A constant, if the tensor has the same values for every batch, and otherwise the tensor itself.
  [[nodiscard]] Tensor settled(Tensor x);
  // Its values, rounded. Throws GraphError unless each is a number times a power of the batch.
  [[nodiscard]] std::vector<Extent> extents(Tensor x);

 private:
  static constexpr std::array<int64_t, 4> kBatches{1, 2, 3, 1000003};
  using Samples = std::array<Elements, kBatches.size()>;

  const Samples* samples_of(Tensor x);

  std::map<NodeId, Samples> samples_;
  NodeId next_ = 0;
};

// Rounds, and keeps the result so small that a product of two cannot overflow. Files say "to the end" with
// the largest integer that there is.
[[nodiscard]] int64_t bounded_integer(double value);

}  // namespace weft::codegen
