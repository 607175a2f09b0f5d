// A network as a typed graph of tensors: a material's decoder in small integers, or any other in floats.
// Nothing here knows of a language.
#pragma once

#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "codegen/graph/material_operations.h"
#include "codegen/graph/tensor_operations.h"

namespace weft::codegen {

// The shapes do not fit, or a limit is passed. The message is for the user.
struct GraphError : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

// In a material's decoder the batch is of texels, and a shape is [batch, lanes] or [batch, 4 corners, lanes].
// There are 0 lanes for outputs, or tiled fields, whose number is run-time data.
struct Type {
  Element element = Element::i8;
  Shape shape;

  // The last axis.
  [[nodiscard]] int width() const { return static_cast<int>(shape.back().factor); }
  // The elements for each of the batch.
  [[nodiscard]] int size() const { return static_cast<int>(element_count(shape).factor); }
  [[nodiscard]] bool has_corners() const { return shape.size() == 3; }
  friend bool operator==(const Type&, const Type&) = default;
};

using NodeId = int;

using Operation = std::variant<Input, Output, Constant, BatchSize, Map, Reshape, Transpose, Broadcast, Take,
                               Concat, Reduce, MatMul, Convolve, Fetch, Unpack, Interpolate, Product,
                               Requantise, Activate, FusedLayer, Store>;

struct Node {
  Operation operation;
  std::vector<NodeId> inputs;
  Type type;
  std::string origin = {};  // What a message calls it, if it comes from a file.

  // Whether it holds each of its input's elements once, and nothing else.
  [[nodiscard]] bool rearranges() const { return as<Reshape>() != nullptr || as<Transpose>() != nullptr; }
  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&operation);
  }
  template <class T>
  [[nodiscard]] T* as() {
    return std::get_if<T>(&operation);
  }
};

// Inputs come before their users, and a material's store comes last.
struct TensorGraph {
  std::vector<Node> nodes;
  int64_t folded = 0;  // What the builder has spent of kMostFolding.
  // The rest of the data is a material's.
  int baked_sets = 0;  // How many weight sets the nodes hold.
  // Chosen by place_matrices().
  weft_device::Layout layout = weft_device::kDot4;
  weft_device::NetworkRuns network{};

  // Works out the node's type. Throws GraphError if its inputs have the wrong ones.
  NodeId add(Operation operation, std::vector<NodeId> inputs = {});
  [[nodiscard]] const Store& store() const { return std::get<Store>(nodes.back().operation); }
  // The node that makes the outputs, or null.
  [[nodiscard]] const Node* last_layer() const;
  // The fetch that `id` comes from, by way of unpacking and interpolation.
  [[nodiscard]] const Fetch& source_of(NodeId id) const;
  // The fetch of a tiled grid, or null.
  [[nodiscard]] const Fetch* tiled_grid() const;
  // Whether the node is a layer that reads it.
  [[nodiscard]] bool reads_tiles(const Node& node) const;
  [[nodiscard]] int columns(const Node& node) const;
};

// Throws GraphError if the operation cannot take these inputs.
[[nodiscard]] Type type_of(const TensorGraph& graph, const Operation& operation,
                           const std::vector<NodeId>& inputs);

// Throws GraphError, naming the node, unless each follows its inputs and has the type that they give it.
void verify(const TensorGraph& graph);

// How often each node is another's input.
[[nodiscard]] std::vector<int> count_readers(const TensorGraph& graph);

// What the node does, without its type or its inputs.
[[nodiscard]] std::string describe(const TensorGraph& graph, const Node& node);

// One line for each node.
[[nodiscard]] std::string dump(const TensorGraph& graph);

}  // namespace weft::codegen
