// Finds the earliest kernel that can have each tensor, over all the ways to share its elements among threads.
//
// A thread can read a tensor that an earlier kernel wrote, at any place. Otherwise it must compute its own
// elements. If other threads need the same ones, that repeats work, which is allowed only for cheap nodes.
#pragma once

#include "codegen/graph/split/recipe.h"

namespace weft::codegen::split {

inline constexpr int kNever = 1 << 30;

class Plan {
 public:
  struct Choice {
    int kernel = kNever;
    Place pattern;
  };

  // With `function_rows`, the plan is for one function, which each of that many rows calls.
  Plan(const TensorGraph& graph, std::optional<Extent> function_rows);

  [[nodiscard]] int most_lanes() const;
  // The node that is written to fill an output: its input, or what that rearranges.
  [[nodiscard]] NodeId written_for(const Node& output) const;
  // When and how the node is best written to a buffer. Only a function's plan can say never.
  [[nodiscard]] const Choice& writing(NodeId id) const { return writings_[id]; }
  // How a thread of that kernel computes what it needs. Nothing, if it reads it.
  [[nodiscard]] std::optional<Way> way_for(const Need& need, int kernel) const;

 private:
  // The first kernels in which a node can be computed at one pattern.
  struct Earliest {
    int if_private = kNever;
    int if_repeated = kNever;
    Way way = Way::direct;  // If private.
    int64_t work = 0;       // If repeated: the operations for each element.
  };

  [[nodiscard]] std::optional<Recipe> recipe(NodeId id, const Place& pattern, Way way) const;
  [[nodiscard]] std::vector<Place> patterns_to_write(NodeId id) const;
  void list_patterns();
  [[nodiscard]] bool is_given(const Node& node, const Place& pattern) const;
  [[nodiscard]] int first_kernel(const Recipe& recipe, bool is_private) const;
  [[nodiscard]] Earliest earliest(NodeId id, const Place& pattern) const;
  void settle(NodeId id);

  const TensorGraph& graph_;
  std::optional<Extent> function_rows_;
  // Each by node.
  std::vector<int> readers_;
  std::vector<bool> may_be_written_;
  std::vector<std::map<Place, Earliest>> earliest_;
  std::vector<Choice> writings_;
  std::vector<int> readable_;  // The first kernel that can read it from a buffer.
};

}  // namespace weft::codegen::split
