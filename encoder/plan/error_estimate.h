// How a material's error falls as it gets more bytes, guessed without training.
#pragma once

#include <vector>

#include "formats/container/model.h"
#include "material/material.h"

namespace weft::encoder {

// The network is taken for a transform coder: it spends its bits on the components of 8x8 blocks that vary
// most, and loses the rest. That ranks materials well, but it is no promise of a PSNR.
class ErrorEstimate {
 public:
  // Reads a sample of mip 0. `described` is the material's description.
  ErrorEstimate(const Material& material, const container::Model& described);

  // The mean squared error that PSNR is made from, times the texels of mip 0 that count.
  [[nodiscard]] double summed_error(const container::Model& plan) const;

 private:
  struct Component {
    double variance = 0;
    double per_texel = 0;  // How many coefficients of a texel have it.
  };

  [[nodiscard]] double error_at(double bits_per_texel) const;

  std::vector<Component> components_;  // The largest first.
  double texels_ = 0;                  // Those that count.
  double channels_ = 0;                // Those that vary, whether or not the network holds them.
};

}  // namespace weft::encoder
