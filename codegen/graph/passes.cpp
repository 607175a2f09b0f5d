// The passes that change the structure of a material's graph.
#include "codegen/graph/passes.h"

#include <stdexcept>

namespace weft::codegen {

void keep_channels(TensorGraph& graph, std::vector<KeptChannel> channels) {
  std::vector<bool> wanted(weft_device::kMostOutputs);
  for (const KeptChannel& stored : channels) {
    if (stored.entry.storage == weft_device::kNetwork) wanted[stored.entry.output] = true;
  }
  std::vector<NodeId> inputs = graph.nodes.back().inputs;
  if (std::find(wanted.begin(), wanted.end(), true) == wanted.end()) inputs.clear();
  if (!inputs.empty()) {
    NodeId sums = inputs[0];
    while (graph.nodes[sums].as<Product>() == nullptr) sums = graph.nodes[sums].inputs.at(0);
    // The rows keep their numbers, which the material's table refers to.
    PerRow<int8_t>& weights = graph.nodes[sums].as<Product>()->weights;
    for (size_t row = 0; row < weights.size(); ++row) {
      if (!wanted[row]) std::fill(weights[row].begin(), weights[row].end(), 0);
    }
  }
  graph.nodes.pop_back();
  graph.add(Store{std::move(channels)}, inputs);
}

void fuse_layers(TensorGraph& graph) {
  for (Node& node : graph.nodes) {
    if (node.as<Activate>() == nullptr) continue;
    const Node& rescaled = graph.nodes[node.inputs[0]];
    const Node* sums = rescaled.as<Requantise>() != nullptr ? &graph.nodes[rescaled.inputs[0]] : nullptr;
    if (sums == nullptr || sums->as<Product>() == nullptr)
      throw std::logic_error("an activation must follow a product and its rescale");
    node.operation = FusedLayer{*sums->as<Product>(), *rescaled.as<Requantise>(), *node.as<Activate>()};
    node.inputs = sums->inputs;
  }
  order_nodes(graph);
}

void optimise(TensorGraph& graph, weft_device::Layout layout, WeightStorage indexed) {
  fuse_layers(graph);
  fold_constant_units(graph);
  drop_dead_units(graph);
  order_nodes(graph);
  place_matrices(graph, layout, indexed);
  verify(graph);
}

}  // namespace weft::codegen
