#include "codegen/graph/interpreter.h"

#include <algorithm>

namespace weft::codegen {
namespace {

using Position = std::vector<int64_t>;

// Calls visit(position) for each element, in row-major order.
template <class Visit>
void for_each_position(const Position& sizes, const Visit& visit) {
  Position position(sizes.size());
  for (int axis = 0; axis >= 0;) {
    visit(position);
    for (axis = static_cast<int>(sizes.size()) - 1; axis >= 0 && ++position[axis] == sizes[axis]; --axis)
      position[axis] = 0;
  }
}

// An axis of 1 repeats.
int64_t offset_of(const Position& position, const Position& sizes) {
  int64_t offset = 0;
  for (size_t axis = 0; axis < sizes.size(); ++axis)
    offset = offset * sizes[axis] + (sizes[axis] == 1 ? 0 : position[axis]);
  return offset;
}

struct Meaning {
  const std::vector<const Elements*>& inputs;
  std::vector<Position> input_sizes;
  Position sizes;
  int64_t batch;

  [[nodiscard]] double at(size_t input, const Position& position) const {
    return (*inputs[input])[offset_of(position, input_sizes[input])];
  }
  // Gives element(position) a copy that it may change.
  template <class Rule>
  [[nodiscard]] Elements each(const Rule& element) const {
    Elements result;
    Position copy;
    for_each_position(sizes, [&](const Position& position) { result.push_back(element(copy = position)); });
    return result;
  }

  Elements operator()(const Output& /*output*/) const { return *inputs[0]; }
  Elements operator()(const Reshape& /*reshape*/) const { return *inputs[0]; }
  Elements operator()(const Constant& constant) const { return *constant.values; }
  Elements operator()(const BatchSize& /*size*/) const { return {static_cast<double>(batch)}; }
  Elements operator()(const Map& map) const {
    return each([&](const Position& position) {
      std::array<double, 3> operands{};
      for (size_t i = 0; i < inputs.size(); ++i) operands[i] = at(i, position);
      return apply(map.function, operands[0], operands[1], operands[2]);
    });
  }
  Elements operator()(const Transpose& transpose) const {
    Position from(sizes.size());
    return each([&](const Position& position) {
      for (size_t axis = 0; axis < sizes.size(); ++axis) from[transpose.order[axis]] = position[axis];
      return at(0, from);
    });
  }
  Elements operator()(const Broadcast& /*broadcast*/) const {
    return each([&](const Position& position) { return at(0, position); });
  }
  Elements operator()(const Take& take) const {
    return each([&](Position& position) {
      position[take.axis] = take.positions[position[take.axis]];
      return at(0, position);
    });
  }
  Elements operator()(const Concat& concat) const {
    return each([&](Position& position) {
      size_t input = 0;
      while (position[concat.axis] >= input_sizes[input][concat.axis])
        position[concat.axis] -= input_sizes[input++][concat.axis];
      return at(input, position);
    });
  }
  Elements operator()(const Reduce& reduce) const {
    Elements result = each([&](const Position& /*position*/) { return identity_of(reduce.reduction); });
    for_each_position(input_sizes[0], [&](const Position& position) {
      double& total = result[offset_of(position, sizes)];
      total = apply(combiner_of(reduce.reduction), total, at(0, position));
    });
    return result;
  }
  Elements operator()(const MatMul& /*product*/) const {
    Position second;
    return each([&](Position& first) {
      double sum = inputs.size() == 3 ? at(2, first) : 0;
      second = first;
      for (int64_t k = 0; k < input_sizes[0].back(); ++k) {
        first.back() = second[second.size() - 2] = k;
        sum += at(0, first) * at(1, second);
      }
      return sum;
    });
  }
  Elements operator()(const Convolve& how) const {
    const Position& filter = input_sizes[1];
    Position pixel(4);
    return each([&](const Position& output) {
      const int64_t group = output[1] / (filter[0] / how.groups);
      int64_t weight = output[1] * filter[1] * filter[2] * filter[3];
      double sum = 0;
      for_each_position({filter[1], filter[2], filter[3]}, [&](const Position& tap) {
        pixel[0] = output[0];
        pixel[1] = group * filter[1] + tap[0];
        bool inside = true;
        for (int i = 0; i < 2; ++i) {
          pixel[2 + i] = output[2 + i] * how.strides[i] + tap[1 + i] * how.dilations[i] - how.pad_before[i];
          inside = inside && pixel[2 + i] >= 0 && pixel[2 + i] < input_sizes[0][2 + i];
        }
        if (inside) sum += at(0, pixel) * (*inputs[1])[weight];
        ++weight;
      });
      return sum;
    });
  }
  // A material's operations mean what decoder/kernels/specification.cpp does.
  template <class Other>
  Elements operator()(const Other& /*other*/) const {
    throw std::logic_error("the interpreter is for operations on floats");
  }
};

}  // namespace

Elements interpret_node(const TensorGraph& graph, const Node& node,
                        const std::vector<const Elements*>& inputs, int64_t batch) {
  Meaning meaning{inputs, {}, sizes_at(node.type.shape, batch), batch};
  for (const NodeId input : node.inputs)
    meaning.input_sizes.push_back(sizes_at(graph.nodes[input].type.shape, batch));
  return std::visit(meaning, node.operation);
}

std::vector<Elements> interpret(const TensorGraph& graph, const std::vector<Elements>& inputs,
                                int64_t batch) {
  std::vector<Elements> values;
  std::vector<Elements> outputs;
  size_t next_input = 0;
  for (const Node& node : graph.nodes) {
    if (node.as<Input>() != nullptr) {
      values.push_back(inputs.at(next_input++));
      if (std::ssize(values.back()) != element_count(node.type.shape).at(batch))
        throw GraphError("an input's values do not fill its shape");
      continue;
    }
    std::vector<const Elements*> operands;
    operands.reserve(node.inputs.size());
    for (const NodeId input : node.inputs) operands.push_back(&values[input]);
    values.push_back(interpret_node(graph, node, operands, batch));
    if (node.as<Output>() != nullptr) outputs.push_back(values.back());
  }
  return outputs;
}

}  // namespace weft::codegen
