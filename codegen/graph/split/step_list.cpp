#include "codegen/graph/split/step_list.h"

#include <algorithm>
#include <numeric>

namespace weft::codegen::split {
namespace {

int lane_count(const LaneShape& shape, size_t first = 0, size_t end = SIZE_MAX) {
  return std::accumulate(shape.data() + first, shape.data() + std::min(end, shape.size()), 1,
                         std::multiplies());
}

std::vector<int> ascending(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// Axis i of the result, which is `to`, runs along axis order[i] of `from`, or repeats it if that is 1.
std::vector<int> rearranged_lanes(const LaneShape& from, const std::vector<int>& order, const LaneShape& to) {
  std::vector<int> sources(lane_count(to));
  for (size_t axis = 0; axis < to.size(); ++axis) {
    const int stride = from[order[axis]] == 1 ? 0 : lane_count(from, order[axis] + 1);
    const int inner = lane_count(to, axis + 1);
    for (int lane = 0; lane < std::ssize(sources); ++lane) sources[lane] += lane / inner % to[axis] * stride;
  }
  return sources;
}

struct StepRules {
  const TensorGraph& graph;
  const Node& node;
  const Recipe& recipe;
  const std::vector<StepId>& inputs;
  StepList& list;

  [[nodiscard]] int width() const { return lane_count(recipe.lanes); }
  [[nodiscard]] const LaneShape& lanes_in(size_t input) const { return recipe.needs[input].lanes; }
  [[nodiscard]] const std::vector<double>& values_of(int input) const {
    return *graph.nodes[node.inputs[input]].as<Constant>()->values;
  }
  [[nodiscard]] StepId shuffle(const std::vector<StepId>& from, std::vector<int> sources) const {
    if (sources == ascending(list.steps[from[0]].width)) return from[0];
    const auto count = std::ssize(sources);
    return list.add(Shuffle{std::move(sources)}, from, count);
  }
  [[nodiscard]] StepId repeat(size_t input, const LaneShape& to) const {
    return shuffle({inputs[input]}, rearranged_lanes(lanes_in(input), ascending(std::ssize(to)), to));
  }
  // Apply repeats a single lane by itself.
  [[nodiscard]] StepId operand(size_t input) const {
    return list.steps[inputs[input]].width == 1 ? inputs[input] : repeat(input, recipe.lanes);
  }
  [[nodiscard]] StepId choose(IndexId test, StepId if_true, StepId if_false) const {
    const StepId truth = list.add(IndexValue{test}, {}, 1);
    return list.add(Apply{MapFunction::select}, {truth, if_true, if_false}, list.steps[if_true].width);
  }

  StepId operator()(const Reshape& /*reshape*/) const { return inputs[0]; }
  StepId operator()(const Broadcast& /*broadcast*/) const { return repeat(0, recipe.lanes); }
  StepId operator()(const Map& map) const {
    std::vector<StepId> operands(inputs.size());
    for (size_t input = 0; input < inputs.size(); ++input) operands[input] = operand(input);
    return list.add(Apply{map.function}, operands, width());
  }
  StepId operator()(const Transpose& transpose) const {
    return shuffle(inputs, rearranged_lanes(lanes_in(0), transpose.order, recipe.lanes));
  }
  StepId operator()(const Take& take) const {
    if (recipe.crosses_rows) return inputs[0];
    const int inner = lane_count(recipe.lanes, take.axis + 1);
    std::vector<int> sources;
    for (int outer = 0; outer < lane_count(recipe.lanes, 0, take.axis); ++outer) {
      for (const int64_t position : take.positions) {
        for (int i = 0; i < inner; ++i)
          sources.push_back((outer * lanes_in(0)[take.axis] + position) * inner + i);
      }
    }
    return shuffle(inputs, sources);
  }
  StepId operator()(const Concat& concat) const {
    if (recipe.crosses_rows) {
      StepId result = inputs.back();
      for (size_t input = inputs.size() - 1; input-- > 0;)
        result = choose(recipe.tests[input], inputs[input], result);
      return result;
    }
    std::vector<int> sources;
    for (int outer = 0; outer < lane_count(recipe.lanes, 0, concat.axis); ++outer) {
      int start = 0;
      for (size_t input = 0; input < inputs.size(); start += lane_count(lanes_in(input++))) {
        const int run = lane_count(lanes_in(input), concat.axis);
        for (int i = 0; i < run; ++i) sources.push_back(start + outer * run + i);
      }
    }
    return shuffle(inputs, sources);
  }
  StepId operator()(const Reduce& reduce) const {
    if (recipe.needs[0].in_loop) return inputs[0];
    std::vector<int> order = ascending(std::ssize(recipe.lanes));
    std::stable_partition(order.begin(), order.end(),
                          [&](int axis) { return !std::ranges::binary_search(reduce.axes, axis); });
    LaneShape reduced_last;
    reduced_last.reserve(order.size());
    for (const int axis : order) reduced_last.push_back(lanes_in(0)[axis]);
    const StepId terms = shuffle(inputs, rearranged_lanes(lanes_in(0), order, reduced_last));
    return list.add(Fold{reduce.reduction, lane_count(reduced_last) / width()}, {terms}, width());
  }
  StepId operator()(const MatMul& /*product*/) const {
    if (recipe.needs[0].in_loop)
      return list.add(Apply{MapFunction::multiply}, {operand(0), operand(1)}, width());
    const size_t rank = recipe.lanes.size();
    const int k = lanes_in(0).back();
    const int n = recipe.lanes.back();
    if (recipe.is_dense) {
      Dense dense{k, n, 1, std::vector<float>(values_of(1).size()), {}, node.origin};
      const std::vector<double>& weights = values_of(1);
      for (int i = 0; i < k * n; ++i) dense.weights[i] = static_cast<float>(weights[i % k * n + i / k]);
      if (node.inputs.size() == 3) dense.biases.assign(values_of(2).begin(), values_of(2).end());
      return list.add(std::move(dense), inputs, width());
    }
    LaneShape first = recipe.lanes;
    LaneShape second = recipe.lanes;
    first[rank - 1] = second[rank - 2] = k;
    const StepId product = list.add(Contract{lane_count(first, 0, rank - 2), first[rank - 2], k, n},
                                    {repeat(0, first), repeat(1, second)}, width());
    return inputs.size() == 2 ? product : list.add(Apply{MapFunction::add}, {product, operand(2)}, width());
  }
  StepId operator()(const Convolve& how) const {
    StepId pixel = inputs[0];
    if (!recipe.tests.empty()) pixel = choose(recipe.tests[0], pixel, list.add(Literal{{0}}, {}, 1));
    if (!recipe.is_dense) {
      if (how.groups > 1)
        pixel =
            shuffle({pixel}, rearranged_lanes({how.groups, 1}, {0, 1}, {how.groups, width() / how.groups}));
      return list.add(Apply{MapFunction::multiply}, {pixel, inputs[1]}, width());
    }
    const std::vector<double>& filters = values_of(1);
    const auto taps = static_cast<int>(recipe.turns.factor);
    Dense dense{list.steps[pixel].width, width(), taps, std::vector<float>(filters.size()), {}, node.origin};
    const int matrix = dense.inputs * dense.outputs;
    for (int i = 0; i < matrix * taps; ++i)
      dense.weights[i] = static_cast<float>(filters[i % matrix * taps + i / matrix]);
    return list.add(std::move(dense), {pixel}, width());
  }
  template <class Other>
  StepId operator()(const Other& /*other*/) const {
    throw std::logic_error("a node of this kind has no recipe");
  }
};

}  // namespace

StepId StepList::add(decltype(Step::action) action, std::vector<StepId> inputs, int64_t width) {
  steps.push_back({std::move(action), std::move(inputs), static_cast<int>(width)});
  return static_cast<StepId>(steps.size()) - 1;
}

StepId StepList::compute(const TensorGraph& graph, const Node& node, const Recipe& recipe,
                         const std::vector<StepId>& inputs) {
  return std::visit(StepRules{graph, node, recipe, inputs, *this}, node.operation);
}

StepId StepList::reduce_loop(const Node& node, const Recipe& recipe, StepList body, StepId term,
                             const std::vector<StepId>& inputs) {
  const int width = lane_count(recipe.lanes);
  if (term + 1 != std::ssize(body.steps)) body.add(Shuffle{ascending(width)}, {term}, width);
  const Reduction reduction = node.as<Reduce>() != nullptr ? node.as<Reduce>()->reduction : Reduction::sum;
  const StepId sum = add(Loop{reduction, recipe.turns, std::move(body.steps)}, {}, width);
  if (inputs.empty()) return sum;
  const LaneShape& bias = recipe.needs.back().lanes;
  const StepId biases =
      add(Shuffle{rearranged_lanes(bias, ascending(std::ssize(bias)), recipe.lanes)}, inputs, width);
  return add(Apply{MapFunction::add}, {sum, biases}, width);
}

}  // namespace weft::codegen::split
