// A file's textures as an engine gets them at load, on all threads.
#pragma once

#include "codes/decoded_file.h"
#include "formats/dds/dds_file.h"
#include "weft/transcode.h"

namespace weft {

// Each texture's mips from `top_mip` down.
[[nodiscard]] std::vector<BlockTexture> transcode_textures(const encoder::DecodedFile& file,
                                                           const std::vector<weft_texture>& textures,
                                                           int top_mip = 0);

// Adds a warning for whatever of the map its own texture cannot hold.
void warn_of_losses(const container::Model& model, int map, const weft_texture& texture,
                    std::vector<std::string>& warnings);

}  // namespace weft
