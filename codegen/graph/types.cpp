// Which inputs each operation accepts, and the type of its result.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "codegen/graph/graph.h"
#include "codegen/graph/limits.h"

namespace weft::codegen {
namespace {

struct TypeRules {
  const TensorGraph& graph;
  const std::vector<NodeId>& inputs;

  void require(bool holds, std::string_view rule = "its inputs are of the wrong kind") const {
    if (holds) return;
    std::vector<std::string> shapes;
    shapes.reserve(inputs.size());
    for (const NodeId input : inputs) shapes.push_back(shape_text(graph.nodes[input].type.shape));
    throw GraphError(shapes.empty() ? std::string(rule)
                                    : fmt::format("{}, with {}", rule, fmt::join(shapes, " and ")));
  }
  [[nodiscard]] const Type& only(Element element) const {
    require(inputs.size() == 1 && graph.nodes[inputs[0]].type.element == element);
    return graph.nodes[inputs[0]].type;
  }
  // The shapes of the inputs, which are floats of one rank.
  [[nodiscard]] std::vector<Shape> shapes(size_t count) const {
    require(inputs.size() == count);
    std::vector<Shape> all;
    for (const NodeId input : inputs) {
      require(graph.nodes[input].type.element == Element::f32);
      all.push_back(graph.nodes[input].type.shape);
      require(all.back().size() == all[0].size(), "the ranks differ");
    }
    return all;
  }
  [[nodiscard]] Extent repeated(Extent a, Extent b) const {
    require(a == b || a == 1 || b == 1, "the shapes do not broadcast");
    return a == 1 ? b : a;
  }
  void require_fixed_axis(const Shape& shape, int axis) const {
    require(axis >= 0 && axis < std::ssize(shape), "there is no such axis");
    require(shape[axis].is_fixed(), "this cannot be done along the batch");
  }
  // Only a constant may be empty, which is how a file leaves out an operator's input.
  static Type floats(Shape shape, int64_t least = 1) {
    if (std::ssize(shape) > kMostAxes)
      throw GraphError(fmt::format("a tensor has {} axes, and the limit is {}", shape.size(), kMostAxes));
    if (std::ranges::any_of(shape, [&](Extent extent) { return extent.factor < least || extent.power < 0; }))
      throw GraphError(fmt::format("a tensor of {} has no elements", shape_text(shape)));
    const Extent count = element_count(shape);
    if (count.factor > kMostElements || count.power > kMostAxes)
      throw GraphError(
          fmt::format("a tensor of {} is past the limit of {} elements", shape_text(shape), kMostElements));
    return {Element::f32, std::move(shape)};
  }

  Type operator()(const Input& input) const {
    require(inputs.empty());
    return floats(input.shape);
  }
  Type operator()(const Output& /*output*/) const { return floats(only(Element::f32).shape); }
  Type operator()(const Constant& constant) const {
    require(inputs.empty() && element_count(constant.shape) == std::ssize(*constant.values),
            "a constant's values do not fill its shape");
    return floats(constant.shape, 0);
  }
  Type operator()(const BatchSize& /*size*/) const {
    require(inputs.empty());
    return floats({});
  }
  Type operator()(const Map& map) const {
    const std::vector<Shape> all = shapes(arity_of(map.function));
    Shape shape = all[0];
    for (const Shape& other : all) {
      for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = repeated(shape[axis], other[axis]);
    }
    return floats(shape);
  }
  Type operator()(const Reshape& reshape) const {
    require(element_count(only(Element::f32).shape) == element_count(reshape.shape),
            shape_text(reshape.shape) + " has another number of elements");
    return floats(reshape.shape);
  }
  Type operator()(const Transpose& transpose) const {
    const Shape& from = only(Element::f32).shape;
    Shape shape;
    for (int axis = 0; axis < std::ssize(from); ++axis) {
      require(transpose.order.size() == from.size() && std::ranges::count(transpose.order, axis) == 1,
              "the order must name each axis once");
    }
    require(transpose.order.size() == from.size());
    for (const int axis : transpose.order) shape.push_back(from[axis]);
    return floats(shape);
  }
  Type operator()(const Broadcast& broadcast) const {
    const Shape& from = only(Element::f32).shape;
    require(from.size() == broadcast.shape.size(), "the ranks differ");
    for (size_t axis = 0; axis < from.size(); ++axis)
      require(from[axis] == 1 || from[axis] == broadcast.shape[axis], "the shapes do not broadcast");
    return floats(broadcast.shape);
  }
  Type operator()(const Take& take) const {
    Shape shape = only(Element::f32).shape;
    require_fixed_axis(shape, take.axis);
    const auto inside = [&](int64_t position) { return position >= 0 && position < shape[take.axis].factor; };
    require(std::ranges::all_of(take.positions, inside), "an index is out of range");
    shape[take.axis] = std::ssize(take.positions);
    return floats(shape);
  }
  Type operator()(const Concat& concat) const {
    require(!inputs.empty());
    std::vector<Shape> all = shapes(inputs.size());
    int64_t sum = 0;
    for (Shape& shape : all) {
      require_fixed_axis(shape, concat.axis);
      sum += std::exchange(shape[concat.axis], 0).factor;
      require(shape == all[0], "the other axes differ");
    }
    all[0][concat.axis] = sum;
    return floats(all[0]);
  }
  Type operator()(const Reduce& reduce) const {
    Shape shape = floats(only(Element::f32).shape).shape;
    int previous = -1;
    for (const int axis : reduce.axes) {
      require(axis > std::exchange(previous, axis) && axis < std::ssize(shape), "the axes are wrong");
      shape[axis] = 1;
    }
    return floats(shape);
  }
  Type operator()(const MatMul& /*product*/) const {
    const std::vector<Shape> all = shapes(inputs.size() == 3 ? 3 : 2);
    Shape shape = floats(all[0]).shape;
    const size_t rank = shape.size();
    require(rank >= 2 && shape.back() == all[1][rank - 2], "the matrices do not fit");
    for (size_t axis = 0; axis < rank - 2; ++axis) shape[axis] = repeated(shape[axis], all[1][axis]);
    shape.back() = all[1].back();
    if (all.size() == 3) {
      require(graph.nodes[inputs[2]].as<Constant>() != nullptr && all[2].back() == shape.back() &&
              element_count(all[2]) == shape.back());
    }
    return floats(shape);
  }
  Type operator()(const Convolve& how) const {
    const std::vector<Shape> all = shapes(2);
    Shape shape = floats(all[0]).shape;
    const Shape filters = floats(all[1]).shape;
    require(shape.size() == 4, "a convolution needs an image of four axes");
    require(element_count({shape[1], shape[2], shape[3], element_count(filters)}).is_fixed(),
            "only the first axis of an image can be the batch");
    require(how.groups > 0 && shape[1] == filters[1] * how.groups && divides(how.groups, filters[0]),
            "the filters do not fit the channels");
    require(std::max(shape[1].factor, filters[0].factor) <= kMostLanes,
            fmt::format("the limit is {} channels", kMostLanes));
    shape[1] = filters[0];
    for (int i = 0; i < 2; ++i) {
      const int64_t padded = shape[2 + i].factor + how.pad_before[i] + how.pad_after[i];
      const int64_t reach = (filters[2 + i].factor - 1) * how.dilations[i] + 1;
      require(how.strides[i] > 0 && how.dilations[i] > 0 && how.pad_before[i] >= 0 && how.pad_after[i] >= 0 &&
                  reach <= padded && padded <= kMostElements,
              "the window does not fit the image");
      shape[2 + i] = (padded - reach) / how.strides[i] + 1;
    }
    return floats(shape);
  }

  Type operator()(const Fetch& fetch) const {
    require(inputs.empty());
    return {Element::packed, {kBatch, container::kCorners, fetch.planes.bytes()}};
  }
  Type operator()(const Unpack& /*unpack*/) const {
    const Extent corners = only(Element::packed).shape[1];
    return {Element::field, {kBatch, corners, graph.source_of(inputs[0]).planes.fields()}};
  }
  Type operator()(const Interpolate& /*interpolate*/) const {
    return {Element::i8, {kBatch, only(Element::field).width()}};
  }
  Type operator()(const Product& product) const {
    for (const NodeId input : inputs) {
      const Element element = graph.nodes[input].type.element;
      require(element == Element::i8 || element == Element::field);
    }
    return {Element::i32, {kBatch, product.rows}};
  }
  Type operator()(const Requantise& /*rescale*/) const { return only(Element::i32); }
  Type operator()(const Activate& activate) const {
    require(activate.element == Element::i8 || activate.element == Element::u16);
    return {activate.element, only(Element::i32).shape};
  }
  Type operator()(const FusedLayer& layer) const {
    return {layer.activate.element, (*this)(layer.product).shape};
  }
  Type operator()(const Store& store) const {
    require(inputs.empty() || !only(Element::u16).has_corners());
    return {Element::u16, {kBatch, store.channels ? std::ssize(*store.channels) : 0}};
  }
};

}  // namespace

Type type_of(const TensorGraph& graph, const Operation& operation, const std::vector<NodeId>& inputs) {
  return std::visit(TypeRules{graph, inputs}, operation);
}

void verify(const TensorGraph& graph) {
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    const Node& node = graph.nodes[id];
    try {
      if (std::ranges::any_of(node.inputs, [&](NodeId input) { return input < 0 || input >= id; }))
        throw GraphError("it comes before one of its inputs");
      if (type_of(graph, node.operation, node.inputs) != node.type)
        throw GraphError("its type is not the one that its inputs give");
    } catch (const GraphError& error) {
      throw GraphError(fmt::format("node %{} of the graph: {}", id, error.what()));
    }
  }
}

}  // namespace weft::codegen
