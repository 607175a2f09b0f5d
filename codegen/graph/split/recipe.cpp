#include "codegen/graph/split/recipe.h"

#include <algorithm>
#include <bit>

namespace weft::codegen::split {
namespace {

using AxisPlaces = std::vector<Place>;

// Each operator() fills in the recipe, and says whether it can be followed.
struct RecipeRules {
  const TensorGraph& graph;
  const Node& node;
  const AxisPlaces& axes;
  Way way;
  int most_lanes;
  Indices& indices;
  Recipe& recipe;

  [[nodiscard]] const Shape& shape_of(int input) const { return graph.nodes[node.inputs[input]].type.shape; }
  [[nodiscard]] bool is_constant(int input) const {
    return graph.nodes[node.inputs[input]].as<Constant>() != nullptr;
  }
  [[nodiscard]] bool fits(Extent lanes) const { return lanes.is_fixed() && lanes.factor <= most_lanes; }

  // The input's axes of 1 are repeated, so every thread along them needs the same elements.
  [[nodiscard]] bool need(int input, AxisPlaces places, bool is_private, bool in_loop = false) const {
    Need made{node.inputs[input], {}, {}, is_private && !in_loop, in_loop};
    for (size_t axis = 0; axis < places.size(); ++axis) {
      if (shape_of(input)[axis] == 1) {
        made.is_private = made.is_private && rows_of(places[axis]) == 1;
        places[axis].clear();
      }
      made.lanes.push_back(static_cast<int>(lanes_of(places[axis]).factor));
    }
    made.place = joined(places, indices);
    recipe.needs.push_back(made);
    return fits(lanes_of(made.place));
  }
  // Starts a loop over axes of these sizes, and gives the turn's place along each.
  [[nodiscard]] AxisPlaces loop_over(const Shape& sizes) const {
    recipe.turns = element_count(sizes);
    const Place turn{{recipe.turns, indices.counter(Index::Kind::turn, recipe.turns)}};
    return *by_axis(turn, sizes, indices);
  }

  bool operator()(const Map& /*map*/) const {
    for (int input = 0; input < std::ssize(node.inputs); ++input) {
      if (!need(input, axes, true)) return false;
    }
    return true;
  }
  bool operator()(const Broadcast& /*broadcast*/) const { return need(0, axes, true); }
  bool operator()(const Transpose& transpose) const {
    AxisPlaces from(axes.size());
    for (size_t axis = 0; axis < axes.size(); ++axis) from[transpose.order[axis]] = axes[axis];
    return need(0, from, true);
  }
  bool operator()(const Take& take) const {
    AxisPlaces from = axes;
    const Place& along = axes[take.axis];
    if (along.size() > 1) return false;
    const Extent size = shape_of(0)[take.axis];
    // One position of an axis that is too long to hold is read by its address.
    recipe.crosses_rows =
        along.empty() ? !fits(size * lanes_of(joined(axes, indices))) : !along[0].is_whole();
    from[take.axis] = {
        {size, recipe.crosses_rows ? indices.look_up(take.positions, position_of(along, indices)) : kWhole}};
    return need(0, from, !recipe.crosses_rows);
  }
  bool operator()(const Concat& concat) const {
    const Place& along = axes[concat.axis];
    if (along.size() > 1) return false;
    recipe.crosses_rows = rows_of(along) != 1;
    AxisPlaces from = axes;
    int64_t start = 0;
    for (int input = 0; input < std::ssize(node.inputs); ++input) {
      const int64_t size = shape_of(input)[concat.axis].factor;
      from[concat.axis] = {{size}};
      if (recipe.crosses_rows) {
        from[concat.axis][0].at = indices.clamp(indices.affine(along[0].at, 1, -start), size);
        recipe.tests.push_back(indices.binary(Index::Kind::less, along[0].at, indices.number(start + size)));
      }
      start += size;
      if (!need(input, from, !recipe.crosses_rows)) return false;
    }
    return true;
  }
  bool operator()(const Reduce& reduce) const {
    Shape sizes;
    for (const int axis : reduce.axes) sizes.push_back(shape_of(0)[axis]);
    const AxisPlaces turn = way == Way::loop ? loop_over(sizes) : AxisPlaces();
    AxisPlaces from = axes;
    for (size_t i = 0; i < sizes.size(); ++i)
      from[reduce.axes[i]] = way == Way::loop ? turn[i] : Place{{sizes[i]}};
    return need(0, from, true, way == Way::loop);
  }
  bool operator()(const MatMul& /*product*/) const {
    const size_t m = axes.size() - 2;
    const size_t n = m + 1;
    const Extent terms = shape_of(0)[n];
    const Extent outputs = shape_of(1)[n];
    const bool has_weights = is_constant(1) && element_count(shape_of(1)) == terms * outputs && fits(outputs);
    // Threads that shared a layer's outputs could not share its weights.
    if (has_weights && rows_of(axes[n]) != 1) return false;
    recipe.is_dense = has_weights && way == Way::direct;

    const bool loops = way == Way::loop;
    AxisPlaces first = axes;
    AxisPlaces second = axes;
    first[n] = second[m] = loops ? loop_over({terms})[0] : Place{{terms}};
    if (!need(0, first, rows_of(axes[n]) == 1, loops)) return false;
    if (recipe.is_dense) return true;
    // Contract takes both with their leading axes repeated.
    return need(1, second, rows_of(axes[m]) == 1, loops) && fits(lanes_of(joined(first, indices))) &&
           fits(lanes_of(joined(second, indices))) && (node.inputs.size() == 2 || need(2, axes, true));
  }
  // A thread makes all the channels of one pixel.
  bool operator()(const Convolve& how) const {
    if (way != Way::loop || rows_of(axes[1]) != 1 || lanes_of(joined(axes, indices)) != node.type.shape[1])
      return false;
    const Shape& filters = shape_of(1);
    recipe.is_dense = is_constant(1) && how.groups == 1;
    const AxisPlaces turn = loop_over({recipe.is_dense ? 1 : filters[1], filters[2], filters[3]});
    AxisPlaces pixel = axes;
    pixel[1] = joined({{{recipe.is_dense ? filters[1] : how.groups}}, turn[0]}, indices);
    IndexId inside = indices.number(1);
    for (int i = 0; i < 2; ++i) {
      const int64_t size = shape_of(0)[2 + i].factor;
      const IndexId corner = indices.affine(position_of(axes[2 + i], indices), how.strides[i], 0);
      const IndexId tap =
          indices.affine(position_of(turn[1 + i], indices), how.dilations[i], -how.pad_before[i]);
      IndexId at = indices.binary(Index::Kind::add, corner, tap);
      if (how.pad_before[i] > 0 || how.pad_after[i] > 0) {
        const IndexId after_start = indices.binary(Index::Kind::less, indices.number(-1), at);
        const IndexId before_end = indices.binary(Index::Kind::less, at, indices.number(size));
        inside = indices.binary(Index::Kind::multiply, inside,
                                indices.binary(Index::Kind::multiply, after_start, before_end));
        recipe.tests = {inside};
        at = indices.clamp(at, size);
      }
      pixel[2 + i] = {{size, at}};
    }
    return need(0, pixel, false, true) &&
           (recipe.is_dense || need(1, {axes[1], turn[0], turn[1], turn[2]}, false, true));
  }
  template <class Other>
  bool operator()(const Other& /*other*/) const {
    return false;
  }
};

}  // namespace

std::optional<Recipe> recipe_for(const TensorGraph& graph, NodeId id, const Place& place, Way way,
                                 int most_lanes, Indices& indices) {
  const Node& node = graph.nodes[id];
  const bool sums =
      node.as<Reduce>() != nullptr || node.as<MatMul>() != nullptr || node.as<Convolve>() != nullptr;
  if (way == Way::loop && !sums) return std::nullopt;
  Recipe recipe;
  if (node.as<Reshape>() != nullptr) {
    recipe.needs.push_back({node.inputs[0], place, {}});
    return recipe;
  }
  const std::optional<AxisPlaces> axes = by_axis(place, node.type.shape, indices);
  if (!axes || !std::visit(RecipeRules{graph, node, *axes, way, most_lanes, indices, recipe}, node.operation))
    return std::nullopt;
  for (const Place& axis : *axes) recipe.lanes.push_back(static_cast<int>(lanes_of(axis).factor));
  return recipe;
}

bool is_view(const Node& node) {
  return node.rearranges() || node.as<Broadcast>() != nullptr || node.as<Take>() != nullptr;
}

std::optional<std::vector<float>> shared_lanes(const Constant& constant, const Place& place) {
  std::vector<float> lanes;
  for (int64_t element = 0; element < std::ssize(*constant.values); ++element) {
    int64_t lane = 0;
    int64_t stride = 1;
    int64_t left = element;
    for (auto digit = place.rbegin(); digit != place.rend(); left /= digit++->size.factor) {
      if (!digit->is_whole()) continue;
      lane += left % digit->size.factor * stride;
      stride *= digit->size.factor;
    }
    const auto value = static_cast<float>((*constant.values)[element]);
    if (lane == std::ssize(lanes)) lanes.push_back(value);
    if (std::bit_cast<uint32_t>(lanes[lane]) != std::bit_cast<uint32_t>(value)) return std::nullopt;
  }
  return lanes;
}

}  // namespace weft::codegen::split
