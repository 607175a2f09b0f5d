// Apart from reading, which must link without the C++ library.
#include "formats/container/file_header.h"

namespace weft::container {

std::vector<uint8_t> write_sections(const Sections& sections) {
  size_t size = header_size(sections.count);
  for (const Section& section : sections) size = aligned(size) + section.data.size();
  std::vector<uint8_t> file(size);
  size_t end = header_size(sections.count);
  for (int i = 0; i < sections.count; ++i) {
    const Section& section = sections[i];
    const size_t offset = aligned(end);
    std::copy(section.data.begin(), section.data.end(), file.data() + offset);
    store(&file[header_size(i)],
          SectionEntry{section.tag, section.index, section.required ? kRequiredFlag : uint16_t{0}, offset,
                       section.data.size(), 0, crc32c(section.data)});
    end = offset + section.data.size();
  }
  store(file.data(),
        FileHeader{kMagic, sections.format_version, static_cast<uint32_t>(sections.count), size, 0, 0});
  store(&file[offsetof(FileHeader, crc)], header_crc(file, sections.count));
  return file;
}

}  // namespace weft::container
