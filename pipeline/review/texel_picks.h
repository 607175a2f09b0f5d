// Parts of a mip, made into small images of their own. Blocks of 4x4 stay whole, so BCn encodes them as it
// would in the mip.
#pragma once

#include "pipeline/review/regions.h"

namespace weft {

class TexelPicks {
 public:
  // Of a mip of that size.
  [[nodiscard]] static TexelPicks of_region(int width, int height, const Region& region);
  // All of a mip of up to 512x512 texels. Of a larger one, that many from blocks all over it.
  [[nodiscard]] static TexelPicks sample(int width, int height);

  [[nodiscard]] CodePlanes from(const CodePlanes& planes) const;
  // An empty mask stays empty.
  [[nodiscard]] std::vector<uint8_t> from(TexelMask mask) const;

 private:
  TexelPicks(int width, int height)
      : width_(width), height_(height), texels_(static_cast<size_t>(width) * height) {}

  int width_;
  int height_;
  std::vector<size_t> texels_;  // Each one's place in the mip.
};

}  // namespace weft
