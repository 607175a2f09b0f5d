// What a thread needs of a node's inputs, to compute its own elements of the node.
#pragma once

#include "codegen/graph/graph.h"
#include "codegen/graph/split/place.h"

namespace weft::codegen::split {

// How a sum is taken: from arrays that hold all its terms, or with a term in each turn of a loop.
enum class Way { direct, loop };

// How many of a tensor's elements a thread holds along each axis.
using LaneShape = std::vector<int>;

struct Need {
  NodeId node = 0;
  Place place;
  LaneShape lanes;
  // No other thread, or turn of a loop, needs the same elements.
  bool is_private = true;
  bool in_loop = false;
};

struct Recipe {
  LaneShape lanes;
  std::vector<Need> needs;
  Extent turns;
  // Its weights go in a Dense step, and are not among the needs.
  bool is_dense = false;
  // It takes or joins along an axis that is spread over threads.
  bool crosses_rows = false;
  // For such a Concat, whether the element lies before each input's end. For a padded convolution, whether
  // the turn's pixel is inside the image.
  std::vector<IndexId> tests;
};

// Nothing, if the node cannot be computed at that place and in that way with arrays of `most_lanes`.
[[nodiscard]] std::optional<Recipe> recipe_for(const TensorGraph& graph, NodeId id, const Place& place,
                                               Way way, int most_lanes, Indices& indices);

// Whether each of its elements is a copy of one of its only input's, so that it is read from that's buffer.
[[nodiscard]] bool is_view(const Node& node);

// A constant's lanes at the place, if every thread has the same.
[[nodiscard]] std::optional<std::vector<float>> shared_lanes(const Constant& constant, const Place& place);

}  // namespace weft::codegen::split
