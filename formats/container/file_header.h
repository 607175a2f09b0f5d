// The header and the table's entries, as they lie in a file.
#pragma once

#include "formats/container/crc32c.h"
#include "formats/container/sections.h"

namespace weft::container {

// The line ends betray a transfer in text mode.
inline constexpr std::array<uint8_t, 8> kMagic{'W', 'E', 'F', 'T', '\r', '\n', 0x1A, '\n'};

struct FileHeader {
  std::array<uint8_t, 8> magic;
  uint32_t version;
  uint32_t section_count;
  uint64_t file_size;
  uint32_t reserved;
  uint32_t crc;
};

struct SectionEntry {
  Tag tag;
  uint16_t index;
  uint16_t flags;
  uint64_t offset;
  uint64_t size;
  uint32_t reserved;
  uint32_t crc;
};

static_assert(sizeof(FileHeader) == 32 && sizeof(SectionEntry) == 32);
inline constexpr uint16_t kRequiredFlag = 1;

inline uint32_t header_crc(Bytes file, int section_count) {
  return crc32c(file.subspan(sizeof(FileHeader), sizeof(SectionEntry) * section_count),
                crc32c(file.first(offsetof(FileHeader, crc))));
}

}  // namespace weft::container
