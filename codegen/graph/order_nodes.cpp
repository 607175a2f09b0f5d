#include <algorithm>

#include "codegen/graph/passes.h"

namespace weft::codegen {

void order_nodes(TensorGraph& graph) {
  std::vector<int64_t> room;
  std::vector<NodeId> pending;
  for (const Node& node : graph.nodes) {
    const bool is_root =
        node.as<Input>() != nullptr || node.as<Output>() != nullptr || node.as<Store>() != nullptr;
    if (is_root) pending.push_back(static_cast<NodeId>(room.size()));
    room.push_back(node.type.size());
    for (const NodeId input : node.inputs) room.back() += graph.nodes[input].type.size();
    for (const NodeId input : node.inputs) room.back() = std::max(room.back(), room[input]);
  }
  // The inputs come first, as their order is the interface's.
  std::stable_partition(pending.begin(), pending.end(),
                        [&](NodeId id) { return graph.nodes[id].as<Input>() != nullptr; });
  std::ranges::reverse(pending);

  // A file decides the depth, so this cannot recurse.
  std::vector<Node> ordered;
  std::vector<NodeId> renamed(graph.nodes.size(), -1);
  std::vector<bool> opened(graph.nodes.size());
  while (!pending.empty()) {
    const NodeId id = pending.back();
    Node& node = graph.nodes[id];
    if (!opened[id]) {
      opened[id] = true;
      std::vector<NodeId> largest_first = node.inputs;
      std::ranges::stable_sort(largest_first, [&](NodeId a, NodeId b) { return room[a] > room[b]; });
      pending.insert(pending.end(), largest_first.rbegin(), largest_first.rend());
      continue;
    }
    pending.pop_back();
    if (renamed[id] >= 0) continue;
    for (NodeId& input : node.inputs) input = renamed[input];
    renamed[id] = static_cast<NodeId>(ordered.size());
    ordered.push_back(std::move(node));
  }
  graph.nodes = std::move(ordered);
}

}  // namespace weft::codegen
