// Follows a plan, from the outputs back to the inputs.
#include "codegen/graph/split/split.h"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/graph/limits.h"
#include "codegen/graph/split/buffers.h"
#include "codegen/graph/split/plan.h"
#include "codegen/graph/split/step_list.h"

namespace weft::codegen::split {
namespace {

// A node that a kernel writes.
struct Writing {
  NodeId node = 0;
  int buffer = 0;
  NodeId as = 0;  // The node whose order the buffer has: the same, or one that rearranges it.
};

class Splitter {
 public:
  Splitter(const TensorGraph& graph, std::optional<Extent> function_rows)
      : graph_(graph), plan_(graph, function_rows), indices_(&schedule_), buffers_(graph, schedule_) {
    schedule_.is_function = function_rows.has_value();
  }

  // Nothing, if a function's rows turn out to depend on each other.
  std::optional<Schedule> run() {
    std::map<int, std::vector<Writing>> outputs;
    for (NodeId id = 0; id < std::ssize(graph_.nodes); ++id) {
      if (graph_.nodes[id].as<Output>() == nullptr) continue;
      const Writing writing{plan_.written_for(graph_.nodes[id]), buffers_.of_port(id),
                            graph_.nodes[id].inputs[0]};
      outputs[plan_.writing(writing.node).kernel].push_back(writing);
      if (transposes_of(writing).empty() && !graph_.nodes[writing.node].inputs.empty())
        buffers_.share(writing.node, id);
    }
    if (outputs.empty()) throw GraphError("the network has no output");
    if (outputs.contains(kNever)) return std::nullopt;
    for (kernel_ = outputs.rbegin()->first; kernel_ >= 0; --kernel_) add_kernel(outputs[kernel_]);
    if (schedule_.is_function && reads_other_rows_) return std::nullopt;
    std::ranges::reverse(schedule_.kernels);
    buffers_.finish();
    schedule_.largest_batch = indices_.largest_batch();
    return std::move(schedule_);
  }

 private:
  // A need, as far as it decides the steps.
  using Key = std::tuple<NodeId, Place, bool>;

  static Key key_of(const Need& need) { return {need.node, need.place, need.is_private}; }

  void add_kernel(std::vector<Writing> writings) {
    std::vector<NodeId> scratch;
    for (const auto& [id, buffer] : buffers_.unwritten()) {
      if (plan_.writing(id).kernel != kernel_) continue;
      writings.push_back({id, buffer, id});
      scratch.push_back(id);
    }
    Kernel kernel;
    while (!writings.empty()) {
      const auto rows = [&](const Writing& writing) { return rows_of(plan_.writing(writing.node).pattern); };
      const Extent first = rows(writings[0]);
      const auto others = std::stable_partition(
          writings.begin(), writings.end(), [&](const Writing& writing) { return rows(writing) == first; });
      kernel.parts.push_back(make_part(first, {writings.begin(), others}));
      writings.erase(writings.begin(), others);
    }
    for (const NodeId id : scratch) buffers_.release(id);
    if (!kernel.parts.empty()) schedule_.kernels.push_back(std::move(kernel));
  }

  Part make_part(Extent rows, const std::vector<Writing>& writings) {
    row_ = indices_.counter(Index::Kind::row, rows);
    std::vector<Need> needs;
    needs.reserve(writings.size());
    for (const Writing& writing : writings)
      needs.push_back({writing.node, counted_by(row_, plan_.writing(writing.node).pattern, indices_), {}});
    StepList list;
    const std::vector<StepId> values = supply(needs, list);
    for (size_t i = 0; i < writings.size(); ++i) {
      const IndexId address = schedule_.is_function ? row_address(rows, needs[i].place)
                                                    : address_to_write(writings[i], needs[i].place);
      list.add(Store{writings[i].buffer, address}, {values[i]}, list.steps[values[i]].width);
    }
    return {rows, std::move(list.steps)};
  }

  // Appends the steps that meet the needs. A file decides the graph's depth, so only a loop recurses.
  std::vector<StepId> supply(const std::vector<Need>& needs, StepList& list) {
    std::map<Key, std::optional<Recipe>> recipes;
    for (const Need& need : needs) recipes.try_emplace(key_of(need));
    // A node's inputs have lower keys, so this meets those that it adds.
    for (auto entry = recipes.end(); entry != recipes.begin();) {
      --entry;
      entry->second = choose_recipe(entry->first);
      if (!entry->second) continue;
      for (const Need& need : entry->second->needs) {
        if (!need.in_loop) recipes.try_emplace(key_of(need));
      }
    }
    std::map<Key, StepId> steps;
    std::map<std::pair<NodeId, Place>, StepId> made;
    const auto steps_of = [&](const std::vector<Need>& wanted) {
      std::vector<StepId> found;
      for (const Need& need : wanted) {
        if (const auto step = steps.find(key_of(need)); step != steps.end()) found.push_back(step->second);
      }
      return found;
    };
    for (const auto& [key, recipe] : recipes) {
      const auto& [id, place, is_private] = key;
      const auto [step, is_new] = made.try_emplace({id, place});
      if (is_new && recipe) {
        std::vector<Need> outside = recipe->needs;
        std::erase_if(outside, [](const Need& need) { return need.in_loop; });
        step->second = compute(id, *recipe, steps_of(outside), list);
      } else if (is_new) {
        step->second = read(id, place, list);
      }
      steps[key] = step->second;
    }
    return steps_of(needs);
  }

  // Nothing, if the node is read.
  std::optional<Recipe> choose_recipe(const Key& key) {
    const auto& [id, place, is_private] = key;
    // Each need counts as a few hundred values, which is about what its steps take.
    charge(id, 256 + lanes_of(place).factor);
    const std::optional<Way> way = plan_.way_for({id, place, {}, is_private}, kernel_);
    if (!way) return std::nullopt;
    Recipe recipe = recipe_for(graph_, id, place, *way, plan_.most_lanes(), indices_).value();
    for (Need& need : recipe.needs) need.is_private = need.is_private && is_private;
    if (recipe.is_dense) charge(id, graph_.nodes[graph_.nodes[id].inputs[1]].type.size());
    return recipe;
  }

  StepId compute(NodeId id, const Recipe& recipe, const std::vector<StepId>& inputs, StepList& list) {
    const Node& node = graph_.nodes[id];
    if (!recipe.needs[0].in_loop) return list.compute(graph_, node, recipe, inputs);
    std::vector<Need> inside = recipe.needs;
    std::erase_if(inside, [](const Need& need) { return !need.in_loop; });
    StepList body;
    const std::vector<StepId> operands = supply(inside, body);
    const StepId term = body.compute(graph_, node, recipe, operands);
    return list.reduce_loop(node, recipe, std::move(body), term, inputs);
  }

  StepId read(NodeId id, const Place& place, StepList& list) {
    const int64_t width = lanes_of(place).factor;
    if (const auto* constant = graph_.nodes[id].as<Constant>()) {
      if (std::optional<std::vector<float>> lanes = shared_lanes(*constant, place))
        return list.add(Literal{std::move(*lanes)}, {}, width);
    }
    if (graph_.nodes[id].as<BatchSize>() != nullptr)
      return list.add(IndexValue{indices_.number(kBatch)}, {}, 1);
    if (schedule_.is_function)
      return list.add(Load{buffers_.of_port(id), row_address(rows_of(place), place)}, {}, width);

    Place element = at_lane(place, indices_);
    for (; is_view(graph_.nodes[id]); id = graph_.nodes[id].inputs[0]) {
      charge(id, 64);
      // With no room for lanes, a Take of one position reads it by its address.
      element = recipe_for(graph_, id, element, Way::direct, 1, indices_).value().needs[0].place;
    }
    const Buffers::Location location = buffers_.locate(id);
    return list.add(
        Load{location.buffer, indices_.affine(position_of(element, indices_), 1, location.offset)}, {},
        width);
  }

  IndexId row_address(Extent rows, const Place& place) {
    reads_other_rows_ = reads_other_rows_ || (rows != 1 && place[0].at != row_);
    return indices_.join(row_, rows, indices_.counter(Index::Kind::lane, lanes_of(place)), lanes_of(place));
  }

  // In the order in which they apply.
  [[nodiscard]] std::vector<const Node*> transposes_of(const Writing& writing) const {
    std::vector<const Node*> transposes;
    for (NodeId id = writing.as; id != writing.node; id = graph_.nodes[id].inputs[0]) {
      if (graph_.nodes[id].as<Transpose>() != nullptr) transposes.push_back(&graph_.nodes[id]);
    }
    std::ranges::reverse(transposes);
    return transposes;
  }

  IndexId address_to_write(const Writing& writing, const Place& place) {
    Place element = at_lane(place, indices_);
    for (const Node* node : transposes_of(writing)) {
      const std::vector<Place> from = *by_axis(element, graph_.nodes[node->inputs[0]].type.shape, indices_);
      std::vector<Place> to;
      for (const int axis : node->as<Transpose>()->order) to.push_back(from[axis]);
      element = joined(to, indices_);
    }
    return position_of(element, indices_);
  }

  void charge(NodeId id, int64_t values) {
    if ((spent_ += values) > kMostFolding)
      throw GraphError(fmt::format("{}: the kernels are past the limit of {} values", graph_.nodes[id].origin,
                                   kMostFolding));
  }

  const TensorGraph& graph_;
  Plan plan_;
  Schedule schedule_;
  Indices indices_;
  Buffers buffers_;
  int kernel_ = 0;
  IndexId row_ = 0;
  bool reads_other_rows_ = false;
  int64_t spent_ = 0;
};

// What might be a function's rows, the most likely first.
std::vector<Extent> possible_rows(const TensorGraph& graph) {
  if (graph.nodes.empty() || graph.nodes[0].as<Input>() == nullptr) return {};
  const Shape& first = graph.nodes[0].type.shape;
  std::vector<Extent> counts;
  if (!first.empty()) counts.push_back(first[0]);
  // Layers that are applied to each of many points, as in [1, points, 3].
  const auto is_product = [](const Node& node) { return node.as<MatMul>() != nullptr; };
  if (first.size() > 2 && std::ranges::any_of(graph.nodes, is_product))
    counts.push_back(element_count(first) / first.back());
  if (first.size() < 2) counts.emplace_back(1);

  for (const Node& node : graph.nodes) {
    if (node.as<Input>() == nullptr && node.as<Output>() == nullptr) continue;
    std::erase_if(counts, [&](Extent rows) {
      Extent leading;
      for (size_t axis = 0; axis < node.type.shape.size() && leading != rows; ++axis)
        leading = leading * node.type.shape[axis];
      return leading != rows || !(element_count(node.type.shape) / rows).is_fixed();
    });
  }
  return counts;
}

}  // namespace

Schedule split_into_kernels(const TensorGraph& graph) {
  for (const Extent rows : possible_rows(graph)) {
    if (std::optional<Schedule> function = Splitter(graph, rows).run()) return std::move(*function);
  }
  return Splitter(graph, std::nullopt).run().value();
}

}  // namespace weft::codegen::split
