// The passes that need the weights, and so do nothing unless they are baked.
#include "codegen/graph/passes.h"

namespace weft::codegen {
namespace {

struct Interval {
  int64_t least = 0;
  int64_t most = 0;
};

bool has_units(const Node& node) {
  return node.as<FusedLayer>() != nullptr && node.type.element == Element::i8;
}

// Calls visit(reader, the first of its columns that `id` feeds).
template <class Visit>
void for_each_reader(TensorGraph& graph, NodeId id, const Visit& visit) {
  for (Node& node : graph.nodes) {
    int column = 0;
    for (const NodeId input : node.inputs) {
      if (input == id && node.as<FusedLayer>() != nullptr) {
        visit(node, column);
        break;
      }
      column += graph.nodes[input].type.size();
    }
  }
}

std::vector<Interval> input_intervals(const TensorGraph& graph, const Node& node) {
  std::vector<Interval> intervals;
  for (const NodeId input : node.inputs) {
    const Type& type = graph.nodes[input].type;
    if (type.element != Element::field) {
      intervals.insert(intervals.end(), type.size(), {INT8_MIN, INT8_MAX});
      continue;
    }
    for (const container::PlaneShape& plane : graph.source_of(input).planes) {
      for (int slot = 0; slot < plane.slots; ++slot) {
        const int top = plane.slot(slot).top();
        intervals.insert(intervals.end(), container::kCorners * plane.bytes,
                         {graph.source_of(input).tiled_slots > 0 ? -top : 0, top});
      }
    }
  }
  return intervals;
}

// The unit's one value in this weight set, if it has only one.
std::optional<int> constant_value(const FusedLayer& layer, const std::vector<Interval>& inputs, int set,
                                  int row) {
  const Product& product = layer.product;
  std::optional<int> value;
  for (int position = 0; position < product.bias_sets; ++position) {
    const int matrix = set * product.matrices + position % product.matrices;
    const int64_t bias = product.biases[row][set * product.bias_sets + position];
    Interval sum{bias, bias};
    for (size_t column = 0; column < inputs.size(); ++column) {
      const int8_t weight = product.weights[row][matrix * inputs.size() + column];
      sum.least += weight * (weight < 0 ? inputs[column].most : inputs[column].least);
      sum.most += weight * (weight < 0 ? inputs[column].least : inputs[column].most);
    }
    // Rescaling never decreases, and the reader has proved that these sums fit.
    for (const int64_t end : {sum.least, sum.most}) {
      const int result =
          std::clamp(layer.rescale.rescales[row][matrix].apply(static_cast<int32_t>(end)), -128, 127);
      if (value.value_or(result) != result) return std::nullopt;
      value = result;
    }
  }
  return value;
}

void fold_column(Product& product, int columns, int column, const std::vector<int>& values) {
  for (int row = 0; row < product.rows; ++row) {
    for (size_t b = 0; b < product.biases[row].size(); ++b) {
      const size_t set = b / product.bias_sets;
      const size_t matrix = set * product.matrices + b % product.bias_sets % product.matrices;
      product.biases[row][b] += values[set] * product.weights[row][matrix * columns + column];
    }
    for (size_t i = column; i < product.weights[row].size(); i += columns) product.weights[row][i] = 0;
  }
}

bool is_read(TensorGraph& graph, NodeId id, int first, int count) {
  bool read = false;
  for_each_reader(graph, id, [&](Node& reader, int column) {
    const int columns = graph.columns(reader);
    for (const std::vector<int8_t>& row : reader.as<FusedLayer>()->product.weights) {
      for (size_t start = column + first; start < row.size(); start += columns)
        read =
            read || std::any_of(&row[start], &row[start] + count, [](int8_t weight) { return weight != 0; });
    }
  });
  return read;
}

void erase_columns(TensorGraph& graph, NodeId id, int first, int count) {
  for_each_reader(graph, id, [&](Node& reader, int column) {
    const int columns = graph.columns(reader);
    for (std::vector<int8_t>& row : reader.as<FusedLayer>()->product.weights) {
      for (auto matrix = static_cast<int>(row.size()) / columns - 1; matrix >= 0; --matrix) {
        const auto start = row.begin() + matrix * columns + column + first;
        row.erase(start, start + count);
      }
    }
  });
}

void erase_unit(TensorGraph& graph, NodeId id, int row) {
  erase_columns(graph, id, row, 1);
  FusedLayer& layer = *graph.nodes[id].as<FusedLayer>();
  layer.product.weights.erase(layer.product.weights.begin() + row);
  layer.product.biases.erase(layer.product.biases.begin() + row);
  layer.rescale.rescales.erase(layer.rescale.rescales.begin() + row);
  graph.nodes[id].type.shape.back() = --layer.product.rows;
}

}  // namespace

void fold_constant_units(TensorGraph& graph) {
  if (graph.baked_sets == 0) return;
  for (NodeId id = 0; id < static_cast<NodeId>(graph.nodes.size()); ++id) {
    const Node& node = graph.nodes[id];
    if (!has_units(node)) continue;
    const std::vector<Interval> inputs = input_intervals(graph, node);
    for (int row = 0; row < node.type.width(); ++row) {
      std::vector<int> values;
      for (int set = 0; set < graph.baked_sets; ++set) {
        if (const std::optional<int> value = constant_value(*node.as<FusedLayer>(), inputs, set, row))
          values.push_back(*value);
      }
      if (static_cast<int>(values.size()) < graph.baked_sets) continue;
      for_each_reader(graph, id, [&](Node& reader, int column) {
        fold_column(reader.as<FusedLayer>()->product, graph.columns(reader), column + row, values);
      });
    }
  }
}

void drop_dead_units(TensorGraph& graph) {
  if (graph.baked_sets == 0) return;
  // Backwards, because a dead unit may have been another's only reader.
  for (NodeId id = static_cast<NodeId>(graph.nodes.size()) - 1; id >= 0; --id) {
    const Node& node = graph.nodes[id];
    if (has_units(node)) {
      for (int row = node.type.width() - 1; row >= 0; --row) {
        if (!is_read(graph, id, row, 1)) erase_unit(graph, id, row);
      }
    }
    const bool operand = node.type.element == Element::i8 || node.type.element == Element::field;
    if (!operand || is_read(graph, id, 0, node.type.size())) continue;
    if (node.type.size() > 0) erase_columns(graph, id, 0, node.type.size());
    for_each_reader(graph, id, [&](Node& reader, int /*column*/) { std::erase(reader.inputs, id); });
  }
}

}  // namespace weft::codegen
