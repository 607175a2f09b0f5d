// What the codecs that are made of BCn textures share.
#pragma once

#include "pipeline/compare/compare.h"

namespace weft {

[[nodiscard]] size_t zstd_size(std::span<const uint8_t> bytes);

[[nodiscard]] ComparedTexture describe_texture(const container::Model& model, const weft_texture& texture,
                                               const BlockTexture& chain);

// The sizes and textures of a row in which `chains` are both on disk and on the GPU.
[[nodiscard]] ComparedRow block_row(const container::Model& model, const std::vector<weft_texture>& textures,
                                    const std::vector<BlockTexture>& chains);

// One mip of the model, from the largest level of each chain that is no larger, resized if need be.
[[nodiscard]] CodePlanes sample_chains(const container::Model& model,
                                       const std::vector<weft_texture>& textures,
                                       const std::vector<BlockTexture>& chains, int mip);

}  // namespace weft
