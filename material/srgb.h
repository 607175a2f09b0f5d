// The sRGB transfer function. Every CPU gives the same bits: the C library's pow differs between
// CPUs in a double's last place, so its results are rounded to floats.
#pragma once

#include <span>

#include "material/image.h"

namespace weft {

// These convert every `stride`th value in place. `source` is the type that the values were read from.
void srgb_to_linear(std::span<float> values, size_t stride, SampleType source);
void linear_to_srgb(std::span<float> values, size_t stride);

// From 8-bit samples, with no step between.
void srgb_to_linear(std::span<const std::byte> stored, std::span<float> values);

}  // namespace weft
