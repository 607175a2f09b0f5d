#include "codegen/graph/graph.h"

#include <fmt/format.h>

#include "codegen/graph/limits.h"

namespace weft::codegen {

NodeId TensorGraph::add(Operation operation, std::vector<NodeId> inputs) {
  if (std::ssize(nodes) == kMostOperations)
    throw GraphError(fmt::format("the network needs more than the limit of {} operations", kMostOperations));
  Type type = type_of(*this, operation, inputs);
  nodes.push_back({std::move(operation), std::move(inputs), std::move(type)});
  return static_cast<NodeId>(nodes.size()) - 1;
}

const Node* TensorGraph::last_layer() const {
  return nodes.back().inputs.empty() ? nullptr : &nodes[nodes.back().inputs[0]];
}

const Fetch& TensorGraph::source_of(NodeId id) const {
  while (nodes[id].as<Fetch>() == nullptr) id = nodes[id].inputs.at(0);
  return *nodes[id].as<Fetch>();
}

const Fetch* TensorGraph::tiled_grid() const {
  for (const Node& node : nodes) {
    if (const Fetch* fetch = node.as<Fetch>(); fetch != nullptr && fetch->tiled_slots > 0) return fetch;
  }
  return nullptr;
}

bool TensorGraph::reads_tiles(const Node& node) const {
  return node.as<FusedLayer>() != nullptr && network.layers[node.as<FusedLayer>()->index].tiled_slots > 0;
}

int TensorGraph::columns(const Node& node) const {
  int sum = 0;
  for (const NodeId input : node.inputs) sum += nodes[input].type.size();
  return sum;
}

std::vector<int> count_readers(const TensorGraph& graph) {
  std::vector<int> readers(graph.nodes.size());
  for (const Node& node : graph.nodes) {
    for (const NodeId input : node.inputs) ++readers[input];
  }
  return readers;
}

}  // namespace weft::codegen
