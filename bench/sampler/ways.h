// The ways to read a material that the sampler's benchmark times, and what each must give.
// Each reads every channel, and reduces them to one word a pixel, so that stores weigh the same in all.
#pragma once

#include <weft/decoder.h>

#include <cstdint>
#include <string>
#include <vector>

namespace weft::bench {

using Blocks = std::vector<uint8_t>;

struct Way {
  std::string label;
  // GLSL that defines `uint read(ivec2 texel, uint seed)`. It may use kSize, the material's size.
  std::string code;
  std::vector<double> expected;  // For each texel of mip 0.
  double tolerance = 0;          // 0 if the word is an integer. Otherwise it is a float.

  [[nodiscard]] bool accepts(uint32_t word, size_t texel) const;
};

// Throws std::runtime_error unless the status is WEFT_OK.
void require(weft_status status);

// Mip 0 with three channels to a texture, as in the BC7 set.
[[nodiscard]] std::vector<Blocks> transcode_to_bc7(const weft_material* material);

// It reads the textures from binding 2 on.
[[nodiscard]] Way bc7_way(const weft_material* material, const std::vector<Blocks>& textures);

// They read the material's buffer at binding 0, through the code that was generated as `name`.
[[nodiscard]] std::vector<Way> generated_ways(const weft_material* material, const std::string& name);

}  // namespace weft::bench
