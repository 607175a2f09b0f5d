// The samples of a TIFF's strips or tiles, before anything is made of them.
#pragma once

#include <vector>

#include "formats/image/codecs/tiff_file.h"

namespace weft {

struct TiffSamples {
  // Refuses a depth or a sample format that cannot be read.
  explicit TiffSamples(const TiffFile& tiff);

  // The narrowest that loses nothing.
  [[nodiscard]] SampleType type() const;
  // An image of the `wanted` samples of each texel. If `indexed`, the first keeps its integer value.
  [[nodiscard]] Image read(TiffFile& tiff, const std::vector<int>& wanted, bool indexed) const;

  uint32_t width;
  uint32_t height;
  int count;  // In a texel.
  int bits;
  bool is_signed;
  bool floating;
};

// Refuses a file that cannot hold the texels that it claims, before they are allocated.
void check_tiff_chunks(const TiffFile& tiff);

}  // namespace weft
