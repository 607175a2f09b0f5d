#include "codegen/graph/split/buffers.h"

#include <algorithm>

namespace weft::codegen::split {

Buffers::Buffers(const TensorGraph& graph, Schedule& schedule) : graph_(graph), schedule_(schedule) {
  const auto add_ports = [&]<class Port>(Buffer::Kind kind, const Port& /*example*/) {
    for (NodeId id = 0; id < std::ssize(graph.nodes); ++id) {
      const Node& node = graph.nodes[id];
      if (node.as<Port>() == nullptr) continue;
      locations_[id] = {static_cast<int>(schedule.buffers.size())};
      schedule.buffers.push_back(
          {kind, element_count(node.type.shape), node.type.shape, node.as<Port>()->name});
    }
  };
  add_ports(Buffer::Kind::input, Input());
  add_ports(Buffer::Kind::output, Output());
}

int Buffers::constants_buffer() {
  if (constants_ < 0) {
    constants_ = static_cast<int>(schedule_.buffers.size());
    schedule_.buffers.push_back({Buffer::Kind::constants, 0});
  }
  return constants_;
}

// The free buffer that is nearest in size, of those that grow alike with the batch.
int Buffers::scratch_for(Extent size) {
  std::vector<Buffer>& buffers = schedule_.buffers;
  const auto misfit = [&](int buffer) {
    return std::pair(buffers[buffer].size.power != size.power,
                     std::abs(buffers[buffer].size.factor - size.factor));
  };
  const auto nearest = std::ranges::min_element(free_, {}, misfit);
  if (nearest == free_.end() || misfit(*nearest).first) {
    buffers.push_back({Buffer::Kind::scratch, size});
    return static_cast<int>(buffers.size()) - 1;
  }
  const int buffer = free_.extract(nearest).value();
  buffers[buffer].size.factor = std::max(buffers[buffer].size.factor, size.factor);
  return buffer;
}

Buffers::Location Buffers::locate(NodeId id) {
  if (const auto found = locations_.find(id); found != locations_.end()) return found->second;
  const Node& node = graph_.nodes[id];
  if (const auto* constant = node.as<Constant>()) {
    locations_[id] = {constants_buffer(), std::ssize(schedule_.constants)};
    schedule_.constants.insert(schedule_.constants.end(), constant->values->begin(), constant->values->end());
  } else {
    locations_[id] = {unwritten_[id] = scratch_for(element_count(node.type.shape))};
  }
  return locations_[id];
}

void Buffers::release(NodeId id) { free_.insert(unwritten_.extract(id).mapped()); }

void Buffers::finish() {
  if (schedule_.constants.empty()) return;
  const int buffer = constants_buffer();
  schedule_.buffers[buffer].size = std::ssize(schedule_.constants);
}

}  // namespace weft::codegen::split
