// The comparison as one HTML page. page/texels.js reads the texels that this packs.
#pragma once

#include "pipeline/compare/compare.h"

namespace weft {

class ComparePage {
 public:
  // Unless it is `whole`, a large mip keeps only some tiles.
  ComparePage(const container::Model& model, bool whole) : model_(model), whole_(whole) {}

  // For each mip in turn: this, and then add_codec() for each row. The tiles are chosen by Weft's errors.
  void start_mip(const CodePlanes& source, const CodePlanes& weft);
  void add_codec(const CodePlanes& source, const CodePlanes& decoded);

  [[nodiscard]] std::string html(const Comparison& comparison) const;

 private:
  struct Mip {
    std::vector<bool> tiles;                       // Row by row: whether each has its texels.
    std::vector<std::vector<std::string>> planes;  // [the source, then each row][channel]
  };

  const container::Model& model_;
  bool whole_;
  std::vector<Mip> mips_;
};

}  // namespace weft
