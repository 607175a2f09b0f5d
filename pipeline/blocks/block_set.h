// The BCn textures that a studio would ship in place of a .weft file. docs/bcn.md defines the sets.
#pragma once

#include <vector>

#include "formats/container/model.h"
#include "weft/transcode.h"

namespace weft {

enum class BlockSet { bc7, bc1 };

// Constant channels are in no texture. With `normals_in_bc5`, nor is a tangent-space normal's Z.
[[nodiscard]] std::vector<weft_texture> set_textures(const container::Model& model, BlockSet set,
                                                     bool normals_in_bc5 = false);

// Of the textures' mips from `top_mip` down.
[[nodiscard]] size_t texture_bytes(const std::vector<weft_texture>& textures, int width, int height,
                                   int top_mip = 0);

// What the BC7 set takes in GPU memory, with all mips. It encodes nothing.
[[nodiscard]] size_t bc7_set_bytes(const container::Model& model);

// What a shader that samples the file needs for the mips from `top_mip` down: the weights, the tiers and
// any maps that are kept as BCn.
[[nodiscard]] size_t weft_gpu_bytes(const container::Model& model, int top_mip = 0);

}  // namespace weft
