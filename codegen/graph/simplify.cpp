// The passes for a graph of floats. Constants are folded earlier, by the builder.
#include <algorithm>
#include <map>
#include <numeric>

#include "codegen/graph/passes.h"

namespace weft::codegen {
namespace {

// Tells apart the nodes that describe() does not. Weights are alike only if they are the same array.
std::string details_of(const Node& node) {
  const auto bytes = [](const auto* first, size_t count) {
    return std::string(reinterpret_cast<const char*>(first), count * sizeof(*first));
  };
  if (const auto* take = node.as<Take>()) return bytes(take->positions.data(), take->positions.size());
  const auto* constant = node.as<Constant>();
  if (constant == nullptr) return "";
  const std::vector<double>& values = *constant->values;
  return values.size() <= 64 ? bytes(values.data(), values.size())
                             : std::to_string(reinterpret_cast<uintptr_t>(&values));
}

void merge_equal_nodes(TensorGraph& graph) {
  std::map<std::pair<std::string, std::vector<NodeId>>, NodeId> seen;
  std::vector<NodeId> first(graph.nodes.size());
  std::iota(first.begin(), first.end(), 0);
  for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
    Node& node = graph.nodes[id];
    for (NodeId& input : node.inputs) input = first[input];
    if (node.as<Input>() != nullptr) continue;
    const std::string text = describe(graph, node) + shape_text(node.type.shape) + details_of(node);
    first[id] = seen.try_emplace({text, node.inputs}, id).first->second;
  }
}

// Moves a function of one tensor ahead of the reshapes and transposes before it. It can then join the kernel
// that makes the tensor, and the rearranging costs nothing when the result is written or read.
void map_before_rearranging(TensorGraph& graph) {
  const std::vector<int> readers = count_readers(graph);
  TensorGraph result;
  std::vector<NodeId> renamed;
  for (const Node& node : graph.nodes) {
    std::vector<NodeId> inputs;
    std::vector<size_t> tensors;
    for (const NodeId input : node.inputs) {
      if (graph.nodes[input].as<Constant>() == nullptr || graph.nodes[input].type.size() > 1)
        tensors.push_back(inputs.size());
      inputs.push_back(renamed[input]);
    }
    std::vector<Operation> views;
    if (node.as<Map>() != nullptr && tensors.size() == 1 && readers[node.inputs[tensors[0]]] == 1) {
      NodeId& source = inputs[tensors[0]];
      // A run of more views than this is not worth copying for each function after it.
      constexpr size_t kMostViews = 4;
      while (views.size() < kMostViews && result.nodes[source].rearranges()) {
        views.push_back(result.nodes[source].operation);
        source = result.nodes[source].inputs[0];
      }
      const Shape scalar(result.nodes[source].type.shape.size());
      for (NodeId& input : inputs) {
        if (&input != &source && !views.empty())
          input = result.add(Constant{scalar, result.nodes[input].as<Constant>()->values});
      }
    }
    const size_t first = result.nodes.size();
    NodeId id = result.add(node.operation, inputs);
    for (auto view = views.rbegin(); view != views.rend(); ++view) id = result.add(*view, {id});
    for (size_t added = first; added < result.nodes.size(); ++added) result.nodes[added].origin = node.origin;
    renamed.push_back(id);
  }
  graph.nodes = std::move(result.nodes);
}

void join_biases(TensorGraph& graph) {
  const std::vector<int> readers = count_readers(graph);
  for (Node& node : graph.nodes) {
    if (node.as<Map>() == nullptr || node.as<Map>()->function != MapFunction::add) continue;
    for (const int side : {0, 1}) {
      const Node& product = graph.nodes[node.inputs[side]];
      const NodeId bias = node.inputs[1 - side];
      if (product.as<MatMul>() == nullptr || product.inputs.size() == 3 || readers[node.inputs[side]] > 1 ||
          graph.nodes[bias].as<Constant>() == nullptr)
        continue;
      const Shape& shape = graph.nodes[bias].type.shape;
      if (shape.back() != product.type.shape.back() || element_count(shape) != shape.back()) continue;
      node.operation = MatMul{};
      node.inputs = {product.inputs[0], product.inputs[1], bias};
      node.origin = product.origin;
      break;
    }
  }
}

}  // namespace

void simplify(TensorGraph& graph) {
  // Each leaves dead nodes, which would count as readers in the next.
  order_nodes(graph);
  for (const auto pass : {merge_equal_nodes, map_before_rearranging, join_biases}) {
    pass(graph);
    order_nodes(graph);
  }
  verify(graph);
}

}  // namespace weft::codegen
