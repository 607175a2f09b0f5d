// A model as the GPU's data layouts see it, and the sections that store shuffled weights.
#pragma once

#include <optional>
#include <string_view>

#include "formats/container/device_buffer.h"
#include "formats/container/sections.h"

namespace weft::container {

using Layout = weft_device::Layout;

inline constexpr Tag kShuffledTag{'S', 'H', 'U', 'F'};
inline constexpr std::array<std::string_view, weft_device::kLayouts> kLayoutNames{
    "dot4", "cooperative-vector", "mma", "mfma", "wmma-gfx11", "wmma-gfx12"};

[[nodiscard]] std::optional<Layout> layout_named(std::string_view name);

inline constexpr int kShuffledSets = 16;

[[nodiscard]] constexpr uint16_t shuffled_index(Layout layout, int set) {
  return static_cast<uint16_t>(kShuffledSets * layout + set);
}

[[nodiscard]] weft_device::NetworkRuns device_network(const Shape& shape, int outputs);
// This and is_shuffle_of() take a model that is not blended.
[[nodiscard]] weft_device::BufferSource device_source(const Model& model);

// Whether `stored` is exactly that shuffle of that weight set.
[[nodiscard]] bool is_shuffle_of(const Model& model, Layout layout, int set, Bytes stored);

}  // namespace weft::container
