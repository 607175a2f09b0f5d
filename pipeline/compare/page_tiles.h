// Which texels go in the page. Every tile of every mip stands in one queue, and the page holds the longest
// head of it that fits the budget. So a page that has room for everything holds everything.
#pragma once

#include <string>

#include "pipeline/review/regions.h"

namespace weft {

// What the reader of one mip will want to see.
struct MipSights {
  Region start;
  std::vector<WorstRegions> worst;  // For each row. Weft's comes first.
};

class PageTiles {
 public:
  // `budget` is in bytes of the page. Layer 0 is the source, and layer n is row n - 1.
  PageTiles(const container::Model& model, const std::vector<MipSights>& mips, size_t budget);

  // For each mip, and each layer in turn.
  void add(int mip, int layer, const CodePlanes& planes, const CodePlanes& source);

  // From this mip on the source is whole. It stands in for the tiles that are left out.
  [[nodiscard]] int preview_mip() const { return preview_mip_; }
  // The share of the mip's texels that has every layer.
  [[nodiscard]] double coverage(int mip) const;
  void append_elements(std::string& html) const;

 private:
  struct Piece {
    int mip = 0;
    int column = 0;
    int row = 0;
    int layer = 0;
    int turn = 0;
    std::string element;  // Empty until its layer is added.
  };

  const container::Model& model_;
  size_t budget_;
  int layers_;
  int preview_mip_;
  std::vector<Piece> queue_;
};

}  // namespace weft
