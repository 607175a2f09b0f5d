#include "codegen/onnx/call.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace weft::codegen {

void require(bool holds, std::string_view rule) {
  if (!holds) throw GraphError(std::string(rule));
}

Tensor Call::operator[](size_t input) const {
  if (!has(input)) throw GraphError(fmt::format("input {} is missing", input));
  require(operands[input].size() == 1, "it does not take a sequence");
  return operands[input][0];
}

std::vector<Tensor> Call::inputs() const {
  std::vector<Tensor> all{(*this)[0]};
  while (all.size() < operands.size()) all.push_back((*this)[all.size()]);
  return all;
}

const std::vector<double>& Call::values(size_t input) const {
  const std::vector<double>* known = (*this)[input].values();
  if (known == nullptr) throw GraphError(fmt::format("input {} must be a constant", input));
  return *known;
}

const onnx::Attribute* Call::find(const std::string& name) const {
  const auto found = node.attributes.find(name);
  return found != node.attributes.end() ? &found->second : nullptr;
}

double Call::real(const std::string& name, double otherwise) const {
  const onnx::Attribute* attribute = find(name);
  if (attribute == nullptr) return otherwise;
  require(attribute->numbers.size() == 1, name + " must be one number");
  return attribute->numbers[0];
}

int64_t Call::integer(const std::string& name, int64_t otherwise) const {
  return bounded_integer(real(name, static_cast<double>(otherwise)));
}

bool Call::flag(const std::string& name, bool otherwise) const {
  return integer(name, otherwise ? 1 : 0) != 0;
}

int Call::choice(const std::string& name, const std::vector<std::string_view>& choices) const {
  const onnx::Attribute* attribute = find(name);
  if (attribute == nullptr) return 0;
  const auto found = std::ranges::find(choices, attribute->text);
  if (found == choices.end())
    throw GraphError(fmt::format("{} is {}, and Weft supports {}", name, onnx::quote(attribute->text),
                                 fmt::join(choices, ", ")));
  return static_cast<int>(found - choices.begin());
}

std::vector<int64_t> Call::list(const std::string& name, size_t count, int64_t otherwise) const {
  std::vector<int64_t> given = integers(name);
  if (given.empty()) given.assign(count, otherwise);
  require(given.size() == count, fmt::format("{} must have {} numbers", name, count));
  return given;
}

std::vector<int64_t> Call::integers(const std::string& name, size_t input) const {
  const onnx::Attribute* attribute = find(name);
  if (attribute == nullptr && !has(input)) return {};
  std::vector<int64_t> numbers;
  for (const double value : attribute != nullptr ? attribute->numbers : values(input))
    numbers.push_back(bounded_integer(value));
  return numbers;
}

int Call::axis(int64_t otherwise) const { return axis_within(integer("axis", otherwise), (*this)[0].rank()); }

int axis_within(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank) throw GraphError(fmt::format("there is no axis {} among {}", axis, rank));
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<int> axes_within(const std::vector<int64_t>& axes, int64_t rank) {
  require(std::ssize(axes) <= rank, "there are too many axes");
  std::vector<int> within;
  within.reserve(axes.size());
  for (const int64_t axis : axes) within.push_back(axis_within(axis, rank));
  return within;
}

std::vector<int> axes_from(int first, int end) {
  std::vector<int> axes(std::max(end - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Tensor along_axis(Tensor like, int axis, int64_t count, const std::function<double(int64_t)>& value) {
  charge_folding(*like.graph, count);
  std::vector<double> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = value(i);
  return on_axis(constant(*like.graph, {count}, std::move(values)), axis, like.rank());
}

Tensor positions_along(Tensor like, int axis) {
  return along_axis(like, axis, like.fixed_size(axis), [](int64_t i) { return static_cast<double>(i); });
}

Tensor on_axis(Tensor vector, int axis, int rank) {
  Shape shape(rank);
  shape[axis_within(axis, rank)] = element_count(vector.shape());
  return reshape(vector, shape);
}

Tensor file_constant(TensorGraph& graph, const onnx::Tensor& tensor) {
  return constant(graph, {tensor.sizes.begin(), tensor.sizes.end()}, tensor.values);
}

}  // namespace weft::codegen
