#pragma once

#include "encoder/job.h"

namespace weft::encoder {

// The smallest file that reaches `psnr`, if given, and every map's floor; or else the best one within
// kMaxBpp. The network gets no less than `least_bpp`.
//
// Short trials find the right part of the ladder. One run then shows how much a real run gains over
// a trial, and more follow only while that points to another shape.
[[nodiscard]] Fit search_for_targets(Job& job, std::optional<double> psnr, double least_bpp);

}  // namespace weft::encoder
