#pragma once

#include "decoder/kernels/kernel.h"

namespace weft::decoder {

// A model that is ready to decode.
struct Runtime {
  container::Model model;
  container::WeightLayout weight_layout;
  std::array<container::TierLayout, container::kMaxMips> tier_layouts;
  Kernel kernel;  // Empty to decode with the specification.
  const uint8_t* prepared = nullptr;

  // Works out the layouts, and gives the bytes that prepare() needs.
  size_t lay_out(const Kernel& chosen);
  // `memory` must outlive the runtime.
  void prepare(uint8_t* memory);
};

[[nodiscard]] constexpr size_t format_bytes(weft_format format) { return size_t{1} << format; }

// The region lies within the material, and `out` holds it.
void decode_region(const Runtime& runtime, const weft_region& region, weft_format format, uint8_t* out,
                   size_t row_stride);

}  // namespace weft::decoder
