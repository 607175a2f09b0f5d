#include "codegen/graph/split/plan.h"

#include <fmt/format.h>

#include <algorithm>

#include "codegen/graph/limits.h"

namespace weft::codegen::split {
namespace {

// More operations than this for an element cost more to repeat than a trip through memory.
constexpr int64_t kMostRepeatedWork = 64;
// A longer array leaves the registers, so a loop is better if it comes no later.
constexpr int64_t kLongestDirectSum = 64;
// Bounds the time that planning takes.
constexpr size_t kMostPatterns = 1 << 19;

bool is_stored_already(const Node& node) {
  return node.as<Input>() != nullptr || node.as<Constant>() != nullptr;
}

}  // namespace

Plan::Plan(const TensorGraph& graph, std::optional<Extent> function_rows)
    : graph_(graph),
      function_rows_(function_rows),
      readers_(count_readers(graph)),
      may_be_written_(graph.nodes.size()),
      earliest_(graph.nodes.size()),
      writings_(graph.nodes.size()),
      readable_(graph.nodes.size(), kNever) {
  for (size_t id = 0; id < graph.nodes.size(); ++id) {
    const Node& node = graph.nodes[id];
    if (node.as<Output>() != nullptr) {
      may_be_written_[written_for(node)] = true;
    } else {
      may_be_written_[id] = !function_rows && !is_view(node) && !is_stored_already(node);
    }
  }
  list_patterns();
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) settle(id);
}

int Plan::most_lanes() const { return function_rows_ ? kMostFunctionLanes : kMostLanes; }

NodeId Plan::written_for(const Node& output) const {
  NodeId id = output.inputs[0];
  while (!function_rows_ && graph_.nodes[id].rearranges()) id = graph_.nodes[id].inputs[0];
  return id;
}

std::optional<Recipe> Plan::recipe(NodeId id, const Place& pattern, Way way) const {
  if (function_rows_ && way == Way::loop) return std::nullopt;
  Indices blank;
  std::optional<Recipe> found = recipe_for(graph_, id, pattern, way, most_lanes(), blank);
  return found && function_rows_ && found->crosses_rows ? std::nullopt : found;
}

// Each axis is either spread over the threads or held whole.
std::vector<Place> Plan::patterns_to_write(NodeId id) const {
  if (!may_be_written_[id]) return {};
  Shape sizes = graph_.nodes[id].type.shape;
  std::erase(sizes, 1);
  std::vector<Place> patterns;
  Indices blank;
  if (function_rows_) {
    patterns.push_back(joined({{{*function_rows_, 0}, {element_count(sizes) / *function_rows_}}}, blank));
  } else {
    for (unsigned whole = 0; whole < 1U << sizes.size(); ++whole) {
      Place pattern(sizes.size());
      for (size_t axis = 0; axis < sizes.size(); ++axis)
        pattern[axis] = {sizes[axis], (whole >> (sizes.size() - 1 - axis) & 1) != 0 ? kWhole : 0};
      patterns.push_back(joined({pattern}, blank));
    }
  }
  std::erase_if(patterns, [&](const Place& pattern) {
    return !lanes_of(pattern).is_fixed() || lanes_of(pattern).factor > most_lanes();
  });
  return patterns;
}

void Plan::list_patterns() {
  size_t count = 0;
  for (NodeId id = static_cast<NodeId>(graph_.nodes.size()) - 1; id >= 0; --id) {
    for (const Place& pattern : patterns_to_write(id)) earliest_[id].try_emplace(pattern);
    count += earliest_[id].size() * std::max<size_t>(graph_.nodes[id].inputs.size() / 2, 1);
    if (count > kMostPatterns)
      throw GraphError(fmt::format("{}: the network is past the limit of {} ways to share out its tensors",
                                   graph_.nodes[id].origin, kMostPatterns));
    for (const auto& entry : earliest_[id]) {
      for (const Way way : {Way::direct, Way::loop}) {
        for (const Need& need : recipe(id, entry.first, way).value_or(Recipe()).needs)
          earliest_[need.node].try_emplace(need.place);
      }
    }
  }
}

// Whether a thread has a node without inputs for nothing. A function has only its own row.
bool Plan::is_given(const Node& node, const Place& pattern) const {
  if (!function_rows_) return true;
  if (const auto* constant = node.as<Constant>()) return shared_lanes(*constant, pattern).has_value();
  return node.as<Input>() != nullptr && rows_of(pattern) == *function_rows_ &&
         (*function_rows_ == 1 || pattern[0] == Digit{*function_rows_, 0});
}

int Plan::first_kernel(const Recipe& recipe, bool is_private) const {
  int kernel = 0;
  for (const Need& need : recipe.needs) {
    const Earliest& input = earliest_[need.node].at(need.place);
    const int computed = is_private && need.is_private ? input.if_private : input.if_repeated;
    kernel = std::max(kernel, std::min(computed, readable_[need.node]));
  }
  return kernel;
}

Plan::Earliest Plan::earliest(NodeId id, const Place& pattern) const {
  const Node& node = graph_.nodes[id];
  if (node.inputs.empty()) return is_given(node, pattern) ? Earliest{0, 0} : Earliest{};
  Earliest found;
  bool is_long = false;
  if (const std::optional<Recipe> direct = recipe(id, pattern, Way::direct)) {
    found.if_private = first_kernel(*direct, true);
    int64_t terms = 1;
    for (const Need& need : direct->needs) {
      const Earliest& input = earliest_[need.node].at(need.place);
      if (input.if_repeated < readable_[need.node]) found.work += input.work;
      is_long = is_long || (!direct->is_dense && lanes_of(need.place).factor > kLongestDirectSum);
      if (node.as<Reduce>() != nullptr) terms = (lanes_of(need.place) / lanes_of(pattern)).factor;
    }
    found.work = std::min((found.work + (is_view(node) ? 0 : 1)) * terms, kMostRepeatedWork + 1);
    if (node.as<MatMul>() == nullptr && found.work <= kMostRepeatedWork)
      found.if_repeated = first_kernel(*direct, false);
  }
  if (const std::optional<Recipe> loop = recipe(id, pattern, Way::loop)) {
    const int kernel = first_kernel(*loop, true);
    if (kernel < found.if_private || (kernel == found.if_private && is_long)) {
      found.if_private = kernel;
      found.way = Way::loop;
    }
  }
  return found;
}

void Plan::settle(NodeId id) {
  const Node& node = graph_.nodes[id];
  for (auto& entry : earliest_[id]) entry.second = earliest(id, entry.first);
  if (!function_rows_ && is_view(node)) readable_[id] = readable_[node.inputs[0]];
  if (!function_rows_ && is_stored_already(node)) readable_[id] = 0;

  // Of the patterns that come equally early, the one with most threads.
  Choice& best = writings_[id];
  for (const Place& pattern : patterns_to_write(id)) {
    const int kernel = std::min(earliest_[id].at(pattern).if_private, readable_[id]);
    if (std::pair(kernel, lanes_of(pattern).factor) < std::pair(best.kernel, lanes_of(best.pattern).factor))
      best = {kernel, pattern};
  }
  if (!function_rows_) readable_[id] = std::min(readable_[id], best.kernel + 1);
}

std::optional<Way> Plan::way_for(const Need& need, int kernel) const {
  if (graph_.nodes[need.node].inputs.empty()) return std::nullopt;
  const Earliest& found = earliest_[need.node].at(pattern_of(need.place));
  const int readable = readable_[need.node];
  // Reading is better if a second reader shares the work, or if it fetches only a part of the input.
  const bool is_better_read =
      readable == 0 || readers_[need.node] > 1 || graph_.nodes[need.node].as<Take>() != nullptr;
  if (need.is_private && found.if_private <= kernel && (readable > kernel || !is_better_read))
    return found.way;
  if (found.if_repeated <= kernel && found.if_repeated < readable) return Way::direct;
  return std::nullopt;
}

}  // namespace weft::codegen::split
