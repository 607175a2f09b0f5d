#include "codegen/graph/builder.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "codegen/graph/interpreter.h"
#include "codegen/graph/limits.h"

namespace weft::codegen {
namespace {

// How many values folding the node would read.
int64_t folding_cost(const TensorGraph& graph, const Node& node) {
  const auto shape = [&](int input) { return graph.nodes[node.inputs[input]].type.shape; };
  const Extent count = element_count(node.type.shape);
  if (node.as<MatMul>() != nullptr) return (count * shape(0).back()).factor;
  if (node.as<Convolve>() != nullptr) return (count * (element_count(shape(1)) / shape(1)[0])).factor;
  if (node.as<Concat>() != nullptr) return (count * std::ssize(node.inputs)).factor;
  return node.as<Reduce>() != nullptr ? element_count(shape(0)).factor : count.factor;
}

Tensor add_folded(Operation operation, const std::vector<Tensor>& operands) {
  TensorGraph& graph = *operands[0].graph;
  Node node{std::move(operation), {}, {}};
  std::vector<const Elements*> values;
  for (const Tensor operand : operands) {
    node.inputs.push_back(operand.id);
    values.push_back(operand.values());
  }
  node.type = type_of(graph, node.operation, node.inputs);
  const Extent count = element_count(node.type.shape);
  if (std::ranges::count(values, nullptr) > 0 || !count.is_fixed() || count.factor > kMostWeights)
    return {&graph, graph.add(std::move(node.operation), std::move(node.inputs))};
  if (node.as<Reshape>() != nullptr)
    return {&graph, graph.add(Constant{node.type.shape, graph.nodes[node.inputs[0]].as<Constant>()->values})};
  charge_folding(graph, folding_cost(graph, node));
  return constant(graph, node.type.shape, interpret_node(graph, node, values, 1));
}

Tensor with_rank(Tensor x, int rank) {
  Shape shape = x.shape();
  shape.insert(shape.begin(), std::max(rank - x.rank(), 0), 1);
  return reshape(x, shape);
}

// Weights go on the right, where the split looks for them.
Tensor multiply_matrices(Tensor a, Tensor b) {
  const Shape shape = type_of(*a.graph, MatMul{}, {a.id, b.id}).shape;
  if (a.values() == nullptr || b.values() != nullptr) return add_folded(MatMul{}, {a, b});
  std::vector<int> swapped(shape.size());
  std::iota(swapped.begin(), swapped.end(), 0);
  std::swap(swapped.back(), swapped.end()[-2]);
  return transpose(add_folded(MatMul{}, {transpose(b, swapped), transpose(a, swapped)}), swapped);
}

}  // namespace

void charge_folding(TensorGraph& graph, int64_t values) {
  if (values < 0) throw GraphError("a size is negative");
  if (values > kMostFolding - graph.folded)
    throw GraphError(
        fmt::format("working out constants takes more than the limit of {} steps", kMostFolding));
  graph.folded += values;
}

int64_t Tensor::fixed_size(int axis) const {
  if (axis < 0 || axis >= rank())
    throw GraphError(fmt::format("a tensor of {} has no axis {}", shape_text(shape()), axis));
  if (!extent(axis).is_fixed())
    throw GraphError(fmt::format("axis {} of {} must have a fixed size, and it depends on the batch", axis,
                                 shape_text(shape())));
  return extent(axis).factor;
}

const std::vector<double>* Tensor::values() const {
  const auto* known = graph->nodes[id].as<Constant>();
  return known != nullptr ? known->values.get() : nullptr;
}

Tensor add_input(TensorGraph& graph, std::string name, Shape shape) {
  return {&graph, graph.add(Input{std::move(name), std::move(shape)})};
}

void add_output(Tensor value, std::string name) { value.graph->add(Output{std::move(name)}, {value.id}); }

Tensor constant(TensorGraph& graph, Shape shape, std::vector<double> values) {
  return {&graph, graph.add(Constant{std::move(shape), std::make_shared<const Elements>(std::move(values))})};
}

Tensor extent_value(TensorGraph& graph, Extent extent) {
  Tensor value = constant(graph, {}, {static_cast<double>(extent.factor)});
  for (int i = 0; i < extent.power; ++i) value = value * Tensor{&graph, graph.add(BatchSize{})};
  return value;
}

Tensor map(MapFunction function, const std::vector<TensorOrNumber>& operands) {
  TensorGraph* graph = nullptr;
  int rank = 0;
  for (const TensorOrNumber& operand : operands) {
    if (const auto* tensor = std::get_if<Tensor>(&operand)) {
      graph = tensor->graph;
      rank = std::max(rank, tensor->rank());
    }
  }
  if (graph == nullptr) throw std::logic_error("one operand must be a tensor");
  std::vector<Tensor> tensors;
  for (const TensorOrNumber& operand : operands) {
    const auto* number = std::get_if<double>(&operand);
    tensors.push_back(number != nullptr ? constant(*graph, Shape(rank), {*number})
                                        : with_rank(std::get<Tensor>(operand), rank));
  }
  return add_folded(Map{function}, tensors);
}

Tensor operator+(const TensorOrNumber& a, const TensorOrNumber& b) { return map(MapFunction::add, {a, b}); }

Tensor operator-(const TensorOrNumber& a, const TensorOrNumber& b) {
  return map(MapFunction::subtract, {a, b});
}

Tensor operator*(const TensorOrNumber& a, const TensorOrNumber& b) {
  return map(MapFunction::multiply, {a, b});
}

Tensor operator/(const TensorOrNumber& a, const TensorOrNumber& b) {
  return map(MapFunction::divide, {a, b});
}

Tensor reshape(Tensor x, const Shape& shape) {
  if (const Node& node = x.graph->nodes[x.id];
      node.as<Reshape>() != nullptr && element_count(shape) == element_count(node.type.shape))
    x.id = node.inputs[0];
  return x.shape() == shape ? x : add_folded(Reshape{shape}, {x});
}

Tensor transpose(Tensor x, const std::vector<int>& order) {
  const Shape shape = type_of(*x.graph, Transpose{order}, {x.id}).shape;
  if (std::ranges::is_sorted(order)) return x;
  const Node& node = x.graph->nodes[x.id];
  if (node.as<Transpose>() == nullptr) return add_folded(Transpose{order}, {x});
  std::vector<int> both;
  both.reserve(shape.size());
  for (const int axis : order) both.push_back(node.as<Transpose>()->order[axis]);
  return transpose({x.graph, node.inputs[0]}, both);
}

Tensor broadcast(Tensor x, const Shape& shape) {
  x = with_rank(x, static_cast<int>(shape.size()));
  Shape both = x.shape();
  for (size_t i = 1; i <= shape.size(); ++i) {
    if (shape[shape.size() - i] != 1) both[both.size() - i] = shape[shape.size() - i];
  }
  return both == x.shape() ? x : add_folded(Broadcast{both}, {x});
}

Tensor take(Tensor x, int axis, std::vector<int64_t> positions) {
  charge_folding(*x.graph, std::ssize(positions));
  bool all = std::ssize(positions) == x.fixed_size(axis);
  for (int64_t i = 0; all && i < std::ssize(positions); ++i) all = positions[i] == i;
  return all ? x : add_folded(Take{axis, std::move(positions)}, {x});
}

Tensor take(Tensor x, int axis, int64_t count, const std::function<int64_t(int64_t)>& position) {
  charge_folding(*x.graph, count);
  std::vector<int64_t> positions(count);
  for (int64_t i = 0; i < count; ++i) positions[i] = position(i);
  return take(x, axis, std::move(positions));
}

Tensor slice(Tensor x, int axis, int64_t first, int64_t count, int64_t step) {
  return take(x, axis, count, [&](int64_t i) { return first + i * step; });
}

Tensor concat(const std::vector<Tensor>& parts, int axis) {
  std::vector<Tensor> filled = parts;
  std::erase_if(filled, [](Tensor part) { return element_count(part.shape()).factor == 0; });
  if (filled.size() <= 1) return filled.empty() ? parts.at(0) : filled[0];
  if (axis >= filled[0].rank() || filled[0].extent(axis).is_fixed()) return add_folded(Concat{axis}, filled);
  // Whole batches are joined along a new axis.
  const Extent batches(1, filled[0].extent(axis).power);
  for (Tensor& part : filled) {
    Shape shape = part.shape();
    if (axis >= part.rank() || shape[axis].power != batches.power)
      throw GraphError("a batch can be joined only to another batch");
    shape.insert(shape.begin() + axis, std::exchange(shape[axis], batches).factor);
    part = reshape(part, shape);
  }
  const Tensor stacked = add_folded(Concat{axis}, filled);
  Shape shape = stacked.shape();
  shape[axis + 1] = shape[axis] * batches;
  shape.erase(shape.begin() + axis);
  return reshape(stacked, shape);
}

Tensor reduce(Reduction reduction, Tensor x, std::vector<int> axes) {
  std::ranges::sort(axes);
  if (type_of(*x.graph, Reduce{reduction, axes}, {x.id}).shape == x.shape()) return x;
  std::erase_if(axes, [&](int axis) { return x.extent(axis) == 1; });
  return add_folded(Reduce{reduction, std::move(axes)}, {x});
}

Tensor mean(Tensor x, const std::vector<int>& axes) {
  const Tensor sum = reduce(Reduction::sum, x, axes);
  return sum / extent_value(*x.graph, element_count(x.shape()) / element_count(sum.shape()));
}

Tensor matmul(Tensor a, Tensor b) {
  if (a.rank() == 0 || b.rank() == 0) throw GraphError("a scalar is not a matrix");
  const int rank = std::max({a.rank(), b.rank(), 2});
  const Tensor second = b.rank() == 1 ? reshape(b, {b.extent(0), 1}) : b;
  const Tensor product = multiply_matrices(with_rank(a, rank), with_rank(second, rank));
  Shape shape = product.shape();
  if (a.rank() == 1) shape.erase(shape.end() - 2);
  if (b.rank() == 1) shape.pop_back();
  return reshape(product, shape);
}

Tensor convolve(Tensor image, Tensor filters, const Convolve& how) {
  const Shape shape = type_of(*image.graph, how, {image.id, filters.id}).shape;
  const bool pointwise = filters.extent(2) == 1 && filters.extent(3) == 1 && how.groups == 1 &&
                         how.strides == Convolve{}.strides && shape[2] == image.extent(2) &&
                         shape[3] == image.extent(3);
  if (!pointwise) return add_folded(how, {image, filters});
  // It needs no other pixel, so it need not end a kernel.
  return transpose(matmul(transpose(image, {0, 2, 3, 1}), transpose(filters, {2, 3, 1, 0})), {0, 3, 1, 2});
}

}  // namespace weft::codegen
