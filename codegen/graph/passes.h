// Rewrites of a graph. None changes a stored channel's bits.
#pragma once

#include "codegen/graph/graph.h"

namespace weft::codegen {

// Stores only these channels, and cuts off the outputs that the others were.
void keep_channels(Graph& graph, std::vector<StoredChannel> channels);

// Makes each product, rescale and activation one Layer.
void fuse_layers(Graph& graph);

// Moves each unit that has one value, whatever the latents, into its readers' biases.
void fold_constant_units(Graph& graph);

// Removes the units that nothing reads, and the inputs whose weights are all zero.
void drop_dead_units(Graph& graph);

// Removes what the store does not need, and computes the inputs that take most room first, so that
// fewest values wait in registers.
void order_nodes(Graph& graph);

// Chooses each layer's home and offsets. Baked weights that cannot be literals go to `indexed`.
void place_matrices(Graph& graph, weft_device::Layout layout, Home indexed);

// Runs all but keep_channels.
void optimise(Graph& graph, weft_device::Layout layout, Home indexed);

// A baked graph's weight sets, one after another.
[[nodiscard]] std::vector<uint8_t> baked_weights(const Graph& graph, weft_device::Layout layout);

}  // namespace weft::codegen
