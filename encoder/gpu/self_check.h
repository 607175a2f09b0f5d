#pragma once

#include <string>

#include "encoder/train/backend.h"

namespace weft::encoder {

// Trains a tiny material for a few epochs, on a back end and on the CPU. Returns how the results differ,
// or nothing if they agree. The back end's own errors pass through.
[[nodiscard]] std::string differences_from_cpu(const BackendFactory& make_backend);

// A checksum of the kernels, and of the constants that they are compiled with.
[[nodiscard]] uint32_t kernel_checksum();

}  // namespace weft::encoder
