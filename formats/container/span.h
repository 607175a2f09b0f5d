// What this folder's readers take from C++20. Generated host code, which is C++17, has its own.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

namespace weft::container {

static_assert(std::endian::native == std::endian::little, "Weft supports little-endian machines only");

using Bytes = std::span<const uint8_t>;

}  // namespace weft::container
