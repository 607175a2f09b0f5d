// One mip of a material as 16-bit codes, in which a source, a .weft file and BCn can all be compared.
#pragma once

#include "codes/decoded_file.h"
#include "formats/dds/dds_file.h"
#include "material/material.h"
#include "weft/transcode.h"

namespace weft {

struct CodePlanes {
  int width = 0;
  int height = 0;
  std::vector<std::vector<uint16_t>> channels;  // In the model's order.
};

// Every channel at its least code, which is right for the constant ones.
[[nodiscard]] CodePlanes constant_planes(const container::Model& model, int width, int height);
// `model` describes the material.
[[nodiscard]] CodePlanes source_planes(const Material& material, const container::Model& model, int mip);
// At each map's source precision, as `decompress` writes it.
[[nodiscard]] CodePlanes decoded_planes(const encoder::DecodedFile& file, int mip);

// A box filter down and a bilinear one up.
[[nodiscard]] std::vector<uint16_t> resized_plane(const container::Model& model,
                                                  const std::vector<uint16_t>& plane, std::array<int, 2> from,
                                                  std::array<int, 2> to);
[[nodiscard]] CodePlanes resized_planes(const container::Model& model, const CodePlanes& planes, int width,
                                        int height);

// With the thorough encoders.
[[nodiscard]] std::vector<uint8_t> encode_planes(const container::Model& model, const CodePlanes& planes,
                                                 const weft_texture& texture);
// Sets the channels that `texture` names from one mip of `chain`, which has the planes' size. A normal in
// BC5 gets its Z rebuilt.
void decode_into_planes(const container::Model& model, const weft_texture& texture, const BlockTexture& chain,
                        int mip, CodePlanes& planes);

}  // namespace weft
