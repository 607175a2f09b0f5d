#pragma once

#include <vector>

#include "formats/container/crc32c.h"

namespace weft::test {

// Makes an edited .weft file's checksums right again, so that the checks behind them are reached.
// The offsets are those in docs/format.md.
inline void repair_checksums(std::vector<uint8_t>& file) {
  using container::load;
  if (file.size() < 32) return;
  const container::Bytes bytes(file);
  const size_t count = load<uint32_t>(&file[12]);
  if (count > (file.size() - 32) / 32) return;
  for (size_t entry = 32; entry < 32 + 32 * count; entry += 32) {
    const auto offset = load<uint64_t>(&file[entry + 8]);
    const auto size = load<uint64_t>(&file[entry + 16]);
    if (offset > file.size() || size > file.size() - offset) continue;
    container::store(&file[entry + 28], container::crc32c(bytes.subspan(offset, size)));
  }
  container::store(&file[28],
                   container::crc32c(bytes.subspan(32, 32 * count), container::crc32c(bytes.first(28))));
}

}  // namespace weft::test
