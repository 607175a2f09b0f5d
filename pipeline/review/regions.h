// The places in a mip that are worth a look.
#pragma once

#include <vector>

#include "pipeline/blocks/code_planes.h"
#include "quality/metrics.h"

namespace weft {

inline constexpr int kRegionSide = 32;

// A square of kRegionSide, less what lies past the mip's edge.
struct Region {
  int x = 0;
  int y = 0;
  double psnr = 0;
};

// Worst first. No two touch, and none is exact.
using Regions = std::vector<Region>;

struct WorstRegions {
  Regions of_all_maps;
  std::vector<Regions> of_each_map;
};

// Whatever the material's opacity hides, or is unmapped, has no error and no detail here, since nobody sees
// it.
class RegionFinder {
 public:
  // All must outlive this.
  RegionFinder(const container::Model& model, const CodePlanes& source, TexelMask mapped);

  [[nodiscard]] WorstRegions worst(const CodePlanes& decoded) const;
  // The one of `regions` that has the most detail around it, or the busiest of the mip if they are none.
  [[nodiscard]] Region busiest(const Regions& regions) const;

 private:
  template <class Term>
  void add_to_squares(int channel, std::vector<double>& sums, const Term& term) const;
  [[nodiscard]] Regions worst_squares(std::vector<double> errors, int channels) const;

  const container::Model& model_;
  const CodePlanes& source_;
  int across_;
  int down_;
  TexelMask mapped_;
  std::vector<uint8_t> visible_;
};

}  // namespace weft
