// Writes a graph of floats as one writes NumPy.
#pragma once

#include <functional>

#include "codegen/graph/graph.h"

namespace weft::codegen {

// A node of a graph, which must outlive it and stay where it is. Every function here folds constants, and
// throws GraphError if the shapes do not fit. An axis is never negative.
struct Tensor {
  TensorGraph* graph = nullptr;
  NodeId id = 0;

  [[nodiscard]] Shape shape() const { return graph->nodes[id].type.shape; }
  [[nodiscard]] int rank() const { return static_cast<int>(graph->nodes[id].type.shape.size()); }
  [[nodiscard]] Extent extent(int axis) const { return graph->nodes[id].type.shape.at(axis); }
  // Throws GraphError if the axis grows with the batch.
  [[nodiscard]] int64_t fixed_size(int axis) const;
  // Null unless it is a constant.
  [[nodiscard]] const std::vector<double>* values() const;
};

// A tensor or a number.
using TensorOrNumber = std::variant<Tensor, double>;

// Counts values towards kMostFolding, before they are made.
void charge_folding(TensorGraph& graph, int64_t values);

Tensor add_input(TensorGraph& graph, std::string name, Shape shape);
void add_output(Tensor value, std::string name);
[[nodiscard]] Tensor constant(TensorGraph& graph, Shape shape, std::vector<double> values);
// A scalar.
[[nodiscard]] Tensor extent_value(TensorGraph& graph, Extent extent);

// Broadcasts as NumPy does. At least one operand is a tensor.
[[nodiscard]] Tensor map(MapFunction function, const std::vector<TensorOrNumber>& operands);
[[nodiscard]] Tensor operator+(const TensorOrNumber& a, const TensorOrNumber& b);
[[nodiscard]] Tensor operator-(const TensorOrNumber& a, const TensorOrNumber& b);
[[nodiscard]] Tensor operator*(const TensorOrNumber& a, const TensorOrNumber& b);
[[nodiscard]] Tensor operator/(const TensorOrNumber& a, const TensorOrNumber& b);

[[nodiscard]] Tensor reshape(Tensor x, const Shape& shape);
[[nodiscard]] Tensor transpose(Tensor x, const std::vector<int>& order);
// With a shape, both ways, as ONNX's Expand.
[[nodiscard]] Tensor broadcast(Tensor x, const Shape& shape);
[[nodiscard]] Tensor take(Tensor x, int axis, std::vector<int64_t> positions);
// Picks position(i) for each i below `count`.
[[nodiscard]] Tensor take(Tensor x, int axis, int64_t count, const std::function<int64_t(int64_t)>& position);
[[nodiscard]] Tensor slice(Tensor x, int axis, int64_t first, int64_t count, int64_t step = 1);
[[nodiscard]] Tensor concat(const std::vector<Tensor>& parts, int axis);
// The axes stay, with a size of 1.
[[nodiscard]] Tensor reduce(Reduction reduction, Tensor x, std::vector<int> axes);
[[nodiscard]] Tensor mean(Tensor x, const std::vector<int>& axes);
// As NumPy's, for any ranks from 1.
[[nodiscard]] Tensor matmul(Tensor a, Tensor b);
[[nodiscard]] Tensor convolve(Tensor image, Tensor filters, const Convolve& how);

}  // namespace weft::codegen
