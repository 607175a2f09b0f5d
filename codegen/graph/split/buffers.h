// Gives each tensor that passes between kernels a buffer. Kernels are made from the last to the first, so a
// tensor takes a buffer when it is first read, and frees it once it has been written.
#pragma once

#include <map>
#include <set>

#include "codegen/graph/graph.h"
#include "codegen/graph/split/schedule.h"

namespace weft::codegen::split {

class Buffers {
 public:
  struct Location {
    int buffer = 0;
    int64_t offset = 0;
  };

  // Adds the inputs and outputs.
  Buffers(const TensorGraph& graph, Schedule& schedule);

  // The buffer of an Input or Output.
  [[nodiscard]] int of_port(NodeId id) const { return locations_.at(id).buffer; }
  // Has readers find the node in an output that holds the same elements in the same order.
  void share(NodeId id, NodeId output) { locations_.try_emplace(id, locations_.at(output)); }
  // Where a kernel reads the node.
  Location locate(NodeId id);
  // The nodes that have been given scratch, with their buffers, and not yet released.
  [[nodiscard]] const std::map<NodeId, int>& unwritten() const { return unwritten_; }
  void release(NodeId id);
  // Sizes the buffer of constants.
  void finish();

 private:
  int constants_buffer();
  int scratch_for(Extent size);

  const TensorGraph& graph_;
  Schedule& schedule_;
  std::map<NodeId, Location> locations_;
  std::map<NodeId, int> unwritten_;
  std::set<int> free_;
  int constants_ = -1;
};

}  // namespace weft::codegen::split
