// The comparison as one HTML page.
#pragma once

#include <functional>

#include "pipeline/compare/codecs.h"
#include "pipeline/compare/page_tiles.h"

namespace weft {

class ComparePage {
 public:
  explicit ComparePage(const container::Model& model) : model_(model), mips_(model.mip_count()) {}

  // For each mip, and each row in turn.
  void find_regions(int mip, const CodePlanes& source, const CodePlanes& decoded, TexelMask mapped);

  struct Written {
    std::string html;
    std::vector<double> coverage;  // For each mip, the share of its texels that the page holds.
  };

  // Decodes every mip again, now that it is known which tiles are wanted.
  [[nodiscard]] Written write(const Comparison& comparison, const Material& material, const Codecs& codecs,
                              size_t most_bytes, const std::function<void(double done)>& progress) const;

 private:
  const container::Model& model_;
  std::vector<MipSights> mips_;
};

}  // namespace weft
