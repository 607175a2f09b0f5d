// The errors of one channel, as sums that pool over channels, maps and mips.
#pragma once

#include <cstdint>
#include <span>

namespace weft {

struct ErrorSums {
  double squares = 0;  // On a 0 to 1 scale, as `worst` is.
  double samples = 0;
  double worst = 0;
  double similarity = 0;
  double windows = 0;

  void add(const ErrorSums& other);
  [[nodiscard]] double psnr() const;
  [[nodiscard]] double ssim() const { return windows == 0 ? 1 : similarity / windows; }
};

// Of two rows of 16-bit samples, without SSIM. Only texels whose `visible` is not 0 count, or all if it is
// empty. Every PSNR that Weft reports or stores is of these sums.
[[nodiscard]] ErrorSums compare_row(std::span<const uint16_t> reference, std::span<const uint16_t> decoded,
                                    std::span<const uint8_t> visible = {});

// The same for two planes, with SSIM. That has the usual constants, and even weights on 8x8 windows that
// start every 4 texels. The result does not depend on the thread count.
[[nodiscard]] ErrorSums compare_planes(std::span<const uint16_t> reference, std::span<const uint16_t> decoded,
                                       int width, std::span<const uint8_t> visible = {});

}  // namespace weft
