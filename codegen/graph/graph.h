// A small integer network as a typed graph. Nothing here knows of materials or of a language.
#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "formats/container/device_buffer.h"
#include "formats/container/weights.h"

namespace weft::codegen {

enum class Element { packed, field, i8, i32, u16 };

struct Type {
  Element element = Element::i8;
  int lanes = 0;    // 0 for outputs, or tiled fields, whose number is run-time data.
  int corners = 1;  // 4 for what belongs to each corner of a cell.

  [[nodiscard]] int size() const { return lanes * corners; }
};

using NodeId = int;

// The records at the corners of the texel's cell.
struct Fetch {
  int grid = 0;  // A cell of grid g is 4 << g texels a side.
  container::GridShape planes;
  int first_plane = 0;  // Counted over all grids.
  // Each byte's slots in a tiled grid, and otherwise 0. Unless it is baked, its planes are run-time data.
  int tiled_slots = 0;
};

struct Unpack {};
struct Interpolate {};

// Indexed by row, then by weight set, position and column, as far as each applies. Empty unless baked.
template <class T>
using PerRow = std::vector<std::vector<T>>;

// Multiplies its inputs, joined end to end.
struct Product {
  int rows = 0;
  int matrices = 1;  // One, or one for each position.
  int bias_sets = 1;
  PerRow<int8_t> weights;
  PerRow<int32_t> biases;
};

struct Requantise {
  PerRow<container::Rescale> rescales;
};

// Clamps to the range of `element`, which is also the ReLU.
struct Activate {
  Element element = Element::i8;
};

enum class WeightStorage {
  buffer,   // The material's.
  table,    // An array in the source.
  arrays,   // A short array for each four words, for languages without pointers.
  literal,  // The instructions themselves.
};

// A product, its rescale and its activation, which never hold more than four sums.
struct FusedLayer {
  Product product;
  Requantise rescale;
  Activate activate;
  WeightStorage storage = WeightStorage::buffer;
  int index = 0;  // In TensorGraph::network.
};

struct KeptChannel {
  int channel = 0;  // In the file.
  weft_device::ChannelEntry entry{};
};

// Joins the outputs, if it has an input, with the channels that are plain or constant.
struct Store {
  std::optional<std::vector<KeptChannel>> channels;  // Nothing if they are run-time data.
};

using Operation = std::variant<Fetch, Unpack, Interpolate, Product, Requantise, Activate, FusedLayer, Store>;

struct Node {
  Operation operation;
  std::vector<NodeId> inputs;
  Type type;

  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(&operation);
  }
  template <class T>
  [[nodiscard]] T* as() {
    return std::get_if<T>(&operation);
  }
};

// Inputs come before their users, and the store comes last.
struct TensorGraph {
  std::vector<Node> nodes;
  int baked_sets = 0;  // How many weight sets the nodes hold.
  // Chosen by place_matrices().
  weft_device::Layout layout = weft_device::kDot4;
  weft_device::NetworkRuns network{};

  // Works out the node's type. Throws std::logic_error if its inputs have the wrong ones.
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

// One line for each node.
[[nodiscard]] std::string dump(const TensorGraph& graph);

}  // namespace weft::codegen
