#pragma once

#include "formats/container/bytes.h"

namespace weft::container {

// CRC-32C (Castagnoli). Pass an earlier result as `crc` to continue it.
[[nodiscard]] uint32_t crc32c(Bytes bytes, uint32_t crc = 0);

}  // namespace weft::container
