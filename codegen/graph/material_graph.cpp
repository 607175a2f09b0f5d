#include "codegen/graph/material_graph.h"

namespace weft::codegen {
namespace {

using container::LayerKind;
using container::LayerLayout;
using container::Model;

NodeId add_fields(TensorGraph& graph, const Fetch& fetch) { return graph.add(Unpack{}, {graph.add(fetch)}); }

void copy_parameters(const Model& model, const LayerLayout& layer, Product& product, Requantise& rescale) {
  const bool reads_features = layer.kind != LayerKind::synthesis && layer.first_input == 0;
  const auto is_padding = [&](int column) {
    return reads_features && column >= model.shape.features() && column < model.shape.padded_features();
  };
  for (int row = 0; row < layer.rows; ++row) {
    auto& weights = product.weights.emplace_back();
    auto& biases = product.biases.emplace_back();
    auto& rescales = rescale.rescales.emplace_back();
    for (const container::Bytes set : model.weight_sets) {
      for (int position = 0; position < layer.matrices; ++position) {
        for (int column = 0; column < layer.columns; ++column) {
          if (!is_padding(column))
            weights.push_back(static_cast<int8_t>(set[layer.row_offset(position, row) + column]));
        }
        rescales.push_back(container::load<container::Rescale>(&set[layer.rescale_offset(position, row)]));
      }
      for (int position = 0; position < layer.bias_sets; ++position)
        biases.push_back(container::load<int32_t>(&set[layer.bias_offset(position, row)]));
    }
  }
}

NodeId add_layer(TensorGraph& graph, const Model& model, const LayerLayout& layer,
                 std::vector<NodeId> inputs) {
  const bool last = layer.kind == LayerKind::output;
  const bool baked = graph.baked_sets > 0;
  Product product{last && !baked ? 0 : layer.rows, layer.matrices, layer.bias_sets, {}, {}};
  Requantise rescale;
  if (baked) copy_parameters(model, layer, product, rescale);
  const NodeId sums = graph.add(std::move(product), std::move(inputs));
  return graph.add(Activate{last ? Element::u16 : Element::i8}, {graph.add(std::move(rescale), {sums})});
}

NodeId add_network(TensorGraph& graph, const Model& model) {
  const container::Shape& shape = model.shape;
  const container::WeightLayout layout = container::weight_layout(shape, model.outputs());
  const LayerLayout* layer = layout.layers.begin();
  const bool any_planes = shape.tiled && graph.baked_sets == 0;
  const NodeId fine = add_fields(
      graph, {0, any_planes ? container::GridShape{} : shape.fine, 0, shape.tiled ? shape.fine[0].slots : 0});
  std::vector<NodeId> all{shape.uniform() ? graph.add(Interpolate{}, {fine})
                                          : add_layer(graph, model, *layer++, {fine})};
  if (shape.coarse.count > 0)
    all.push_back(graph.add(Interpolate{}, {add_fields(graph, {1, shape.coarse, shape.fine_textures()})}));
  for (std::vector<NodeId> inputs = all; layer->kind == LayerKind::hidden; ++layer) {
    inputs = {add_layer(graph, model, *layer, inputs)};
    all.push_back(inputs[0]);
  }
  return add_layer(graph, model, *layer, all);
}

}  // namespace

TensorGraph material_graph(const Model& model, bool bake) {
  TensorGraph graph;
  graph.baked_sets = bake ? model.weight_sets.count : 0;
  std::vector<NodeId> outputs;
  if (model.weight_sets.count > 0) outputs.push_back(add_network(graph, model));
  graph.add(Store{}, outputs);
  return graph;
}

}  // namespace weft::codegen
