#include "codegen/graph/graph.h"

#include <fmt/format.h>

#include <stdexcept>

#include "formats/container/layouts.h"

namespace weft::codegen {
namespace {

struct TypeRules {
  const TensorGraph& graph;
  const std::vector<NodeId>& inputs;

  static void require(bool holds) {
    if (!holds) throw std::logic_error("a node of the decoder graph has the wrong inputs");
  }
  [[nodiscard]] Type only(Element element) const {
    require(inputs.size() == 1 && graph.nodes[inputs[0]].type.element == element);
    return graph.nodes[inputs[0]].type;
  }

  Type operator()(const Fetch& fetch) const {
    require(inputs.empty());
    return {Element::packed, fetch.planes.bytes(), container::kCorners};
  }
  Type operator()(const Unpack& /*unpack*/) const {
    const int corners = only(Element::packed).corners;
    return {Element::field, graph.source_of(inputs[0]).planes.fields(), corners};
  }
  Type operator()(const Interpolate& /*interpolate*/) const {
    return {Element::i8, only(Element::field).lanes};
  }
  Type operator()(const Product& product) const {
    for (const NodeId input : inputs) {
      const Element element = graph.nodes[input].type.element;
      require(element == Element::i8 || element == Element::field);
    }
    return {Element::i32, product.rows};
  }
  Type operator()(const Requantise& /*rescale*/) const { return only(Element::i32); }
  Type operator()(const Activate& activate) const {
    require(activate.element == Element::i8 || activate.element == Element::u16);
    return {activate.element, only(Element::i32).lanes};
  }
  Type operator()(const FusedLayer& layer) const {
    return {layer.activate.element, (*this)(layer.product).lanes};
  }
  Type operator()(const Store& store) const {
    require(inputs.empty() || only(Element::u16).corners == 1);
    return {Element::u16, store.channels ? static_cast<int>(store.channels->size()) : 0};
  }
};

std::string type_text(Type type) {
  static constexpr std::array kNames{"byte", "field", "i8", "i32", "u16"};
  return fmt::format("{}[{}]{}", kNames[static_cast<int>(type.element)],
                     type.lanes > 0 ? std::to_string(type.lanes) : "n",
                     type.corners > 1 ? " x 4 corners" : "");
}

struct NodeText {
  const TensorGraph& graph;

  std::string operator()(const Fetch& fetch) const {
    return fmt::format("fetch {} grid{}", fetch.grid == 0 ? "fine" : "coarse",
                       fetch.tiled_slots > 0 ? " by class" : "");
  }
  std::string operator()(const Unpack& /*unpack*/) const { return "unpack"; }
  std::string operator()(const Interpolate& /*interpolate*/) const { return "interpolate"; }
  std::string operator()(const Product& product) const {
    return product.matrices > 1    ? "product by position"
           : product.bias_sets > 1 ? "product, bias by position"
                                   : "product";
  }
  std::string operator()(const Requantise& /*rescale*/) const { return "rescale"; }
  std::string operator()(const Activate& /*activate*/) const { return "activate"; }
  std::string operator()(const FusedLayer& layer) const {
    static constexpr std::array kStorageNames{"buffer", "table", "arrays", "literals"};
    std::string storage = kStorageNames[static_cast<int>(layer.storage)];
    if (layer.storage == WeightStorage::buffer || layer.storage == WeightStorage::table) {
      storage += fmt::format(" at {}, {}", place(graph.network, layer.index, graph.layout).biases,
                             container::kLayoutNames[graph.layout]);
    }
    return fmt::format("{} + rescale + activate ({})", (*this)(layer.product), storage);
  }
  std::string operator()(const Store& store) const {
    if (!store.channels) return "store every channel";
    std::string text = "store channels";
    for (const KeptChannel& stored : *store.channels) text += fmt::format(" {}", stored.channel);
    return text;
  }
};

}  // namespace

NodeId TensorGraph::add(Operation operation, std::vector<NodeId> inputs) {
  const Type type = std::visit(TypeRules{*this, inputs}, operation);
  nodes.push_back({std::move(operation), std::move(inputs), type});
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

std::string dump(const TensorGraph& graph) {
  std::string text;
  for (size_t id = 0; id < graph.nodes.size(); ++id) {
    const Node& node = graph.nodes[id];
    text += fmt::format("%{:<2} {:<22} = {}", id, type_text(node.type),
                        std::visit(NodeText{graph}, node.operation));
    if (!node.inputs.empty()) text += fmt::format(" of %{}", fmt::join(node.inputs, " %"));
    text += '\n';
  }
  return text;
}

}  // namespace weft::codegen
