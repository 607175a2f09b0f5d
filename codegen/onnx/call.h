// What an operator's rule is given, and the tables of rules. To add an operator, add a row to one of them.
#pragma once

#include <functional>

#include "codegen/graph/builder.h"
#include "codegen/onnx/sizes.h"
#include "formats/onnx/model.h"

namespace weft::codegen {

// One use of an operator. Whatever is missing or wrong throws GraphError.
struct Call {
  TensorGraph& graph;
  SizeTensors& sizes;
  const onnx::Node& node;
  int64_t opset = 0;
  // Each is one tensor, none if it is left out, or any number for a sequence.
  std::vector<std::vector<Tensor>> operands;
  std::vector<onnx::Number> operand_numbers;
  // What the results are. It starts as what the first input is.
  onnx::Number number = onnx::Number::floating;
  // The results are one sequence.
  bool makes_sequence = false;

  [[nodiscard]] bool has(size_t input) const { return input < operands.size() && !operands[input].empty(); }
  [[nodiscard]] Tensor operator[](size_t input) const;
  [[nodiscard]] std::vector<Tensor> inputs() const;
  [[nodiscard]] onnx::Number number_in(size_t input) const {
    return has(input) ? operand_numbers[input] : onnx::Number::floating;
  }
  [[nodiscard]] Tensor scalar(double value) const { return constant(graph, {}, {value}); }
  // Inputs that must be known before the network runs.
  [[nodiscard]] const std::vector<double>& values(size_t input) const;
  [[nodiscard]] std::vector<Extent> extents(size_t input) const { return sizes.extents((*this)[input]); }

  // Attributes.
  [[nodiscard]] const onnx::Attribute* find(const std::string& name) const;
  [[nodiscard]] double real(const std::string& name, double otherwise) const;
  [[nodiscard]] int64_t integer(const std::string& name, int64_t otherwise) const;
  [[nodiscard]] bool flag(const std::string& name, bool otherwise = false) const;
  // The place of its text among `choices`, of which the first is the default.
  [[nodiscard]] int choice(const std::string& name, const std::vector<std::string_view>& choices) const;
  // Exactly `count` numbers.
  [[nodiscard]] std::vector<int64_t> list(const std::string& name, size_t count, int64_t otherwise) const;
  // A list that is an attribute in older opsets and an input in newer ones. Empty if it is neither.
  [[nodiscard]] std::vector<int64_t> integers(const std::string& name, size_t input = SIZE_MAX) const;
  // The attribute `axis`, of the first input, counted from the front.
  [[nodiscard]] int axis(int64_t otherwise) const;
};

// Throws GraphError with the rule as its message.
void require(bool holds, std::string_view rule);
// A negative axis counts from the end.
[[nodiscard]] int axis_within(int64_t axis, int64_t rank);
[[nodiscard]] std::vector<int> axes_within(const std::vector<int64_t>& axes, int64_t rank);
// first, first + 1 and so on, up to the one before `end`.
[[nodiscard]] std::vector<int> axes_from(int first, int end);
// A constant of `count` values along one axis of `like`.
[[nodiscard]] Tensor along_axis(Tensor like, int axis, int64_t count,
                                const std::function<double(int64_t)>& value);
// 0, 1, 2 and so on along one axis of `like`.
[[nodiscard]] Tensor positions_along(Tensor like, int axis);
// A vector, shaped to run along one axis of a tensor of that rank.
[[nodiscard]] Tensor on_axis(Tensor vector, int axis, int rank);
[[nodiscard]] Tensor file_constant(TensorGraph& graph, const onnx::Tensor& tensor);

struct Results {
  Results(Tensor only) : tensors{only} {}
  Results(std::vector<Tensor> all) : tensors(std::move(all)) {}

  std::vector<Tensor> tensors;
};

using OperatorTable = std::map<std::string, std::function<Results(Call&)>>;

[[nodiscard]] OperatorTable elementwise_operators();
[[nodiscard]] OperatorTable shape_operators();
[[nodiscard]] OperatorTable layer_operators();
[[nodiscard]] OperatorTable image_operators();

}  // namespace weft::codegen
