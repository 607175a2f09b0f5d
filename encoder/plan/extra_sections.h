// Optional sections that follow the tiers, and whose bytes count against a file's budget.
#pragma once

#include <functional>
#include <vector>

#include "formats/container/sections.h"

namespace weft::encoder {

struct ExtraSection {
  container::Tag tag{};
  uint16_t index = 0;
  size_t size = 0;
  // Gives exactly `size` bytes. It is called once, for the file that was chosen. Without it the bytes are
  // only reserved, for a caller that adds sections to the finished file.
  std::function<std::vector<uint8_t>()> make;
};

// Lists a model's extra sections. It is called for every shape that is considered, on a model that has no
// data and perhaps no network, so it must be cheap. The last call is on the trained model, which
// outlives the calls to `make`.
using ExtraPlanner = std::function<std::vector<ExtraSection>(const container::Model& model)>;

// The most that the sections add to the model's file.
[[nodiscard]] size_t extra_bytes(const std::vector<ExtraPlanner>& planners, const container::Model& plan);

[[nodiscard]] std::vector<uint8_t> with_extras(std::vector<uint8_t> file,
                                               const std::vector<ExtraPlanner>& planners);

}  // namespace weft::encoder
