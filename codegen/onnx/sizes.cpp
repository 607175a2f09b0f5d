#include "codegen/onnx/sizes.h"

#include <algorithm>
#include <cmath>

#include "codegen/graph/limits.h"

namespace weft::codegen {

int64_t bounded_integer(double value) {
  constexpr double kBound = 1 << 30;
  return std::llround(std::fmin(std::fmax(value, -kBound), kBound));
}

const SizeTensors::Samples* SizeTensors::samples_of(Tensor x) {
  // Enough for a pair of numbers for each axis.
  constexpr int kLongest = 2 * kMostAxes;
  for (; next_ <= x.id; ++next_) {
    const Node& node = x.graph->nodes[next_];
    const Extent count = element_count(node.type.shape);
    if (node.as<Input>() != nullptr || !count.is_fixed() || count.factor > kLongest ||
        !std::ranges::all_of(node.inputs, [&](NodeId input) { return samples_.contains(input); }))
      continue;
    for (size_t i = 0; i < kBatches.size(); ++i) {
      std::vector<const Elements*> inputs;
      inputs.reserve(node.inputs.size());
      for (const NodeId input : node.inputs) inputs.push_back(&samples_[input][i]);
      samples_[next_][i] = interpret_node(*x.graph, node, inputs, kBatches[i]);
    }
  }
  const auto found = samples_.find(x.id);
  return found != samples_.end() ? &found->second : nullptr;
}

Tensor SizeTensors::settled(Tensor x) {
  const Samples* samples = x.values() == nullptr ? samples_of(x) : nullptr;
  if (samples == nullptr || std::ranges::count(*samples, samples->front()) != std::ssize(kBatches)) return x;
  // The batch could equal a number that is not among the samples.
  const auto* function = x.graph->nodes[x.id].as<Map>();
  if (function != nullptr && function->function == MapFunction::equal) return x;
  return constant(*x.graph, x.shape(), samples->front());
}

std::vector<Extent> SizeTensors::extents(Tensor x) {
  std::vector<Extent> extents;
  if (x.values() != nullptr) {
    for (const double value : *x.values()) extents.emplace_back(bounded_integer(value));
    return extents;
  }
  const Samples* samples = samples_of(x);
  if (samples == nullptr) throw GraphError("a size, axis or index must not depend on the network's inputs");
  for (size_t element = 0; element < samples->front().size(); ++element) {
    Extent extent = bounded_integer(samples->front()[element]);
    const auto fits = [&] {
      for (size_t i = 1; i < kBatches.size(); ++i) {
        const double power = std::pow(static_cast<double>(kBatches[i]), extent.power);
        if ((*samples)[i][element] != samples->front()[element] * power) return false;
      }
      return true;
    };
    while (!fits()) {
      if (++extent.power > 2) throw GraphError("a size that depends on the batch must be a multiple of it");
    }
    extents.push_back(extent);
  }
  return extents;
}

}  // namespace weft::codegen
