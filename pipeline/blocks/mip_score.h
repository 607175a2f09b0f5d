// How near one decoded mip is to its source. It counts the channels and texels that a file's PSNR counts.
#pragma once

#include "pipeline/blocks/code_planes.h"
#include "quality/similarity.h"
#include "quality/visibility.h"

namespace weft {

struct Score {
  ErrorSums errors;
  double normals = 0;  // How many the next two are of.
  double total_degrees = 0;
  double worst_degrees = 0;

  void add(const Score& other);
};

class MipScorer {
 public:
  // All must outlive this.
  MipScorer(const Material& material, const container::Model& model, const CodePlanes& source, int mip);

  [[nodiscard]] std::vector<Score> score_maps(const CodePlanes& decoded) const;

 private:
  [[nodiscard]] Score score_normals(int map, const CodePlanes& decoded) const;

  const Material& material_;
  const container::Model& model_;
  const CodePlanes& source_;
  encoder::Visibility visibility_;
  std::vector<bool> measured_;
};

}  // namespace weft
