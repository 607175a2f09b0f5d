// From an optimised graph to the portable dialect. See code.h.
#pragma once

#include "codegen/graph/graph.h"

namespace weft::codegen {

// What a material's buffer must hold, and must be, for the code to decode it. 0 matches anything.
struct Requirements {
  uint32_t contents = 0;
  uint32_t shape_hash = 0;
  uint32_t channel_hash = 0;
  uint32_t weight_hash = 0;

  [[nodiscard]] bool textures() const { return (contents & weft_device::kLatentsInTextures) != 0; }
};

// The texel and sampling functions, for one thread.
[[nodiscard]] std::string lower_decoder(const TensorGraph& graph, const Requirements& requirements);

// $Texel, $fetch and $output: the part of the above that the network decides.
[[nodiscard]] std::string lower_texel(const TensorGraph& graph, bool textures);

// $decode_rectangle, for a wave, in CUDA and HIP. A baked graph gets its weights in these layouts.
[[nodiscard]] std::string lower_rectangle(const TensorGraph& graph,
                                          const std::vector<weft_device::Layout>& layouts);

}  // namespace weft::codegen
