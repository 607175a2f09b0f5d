#include "formats/container/sections.h"

#include <cinttypes>
#include <cstdarg>
#include <cstdio>

#include "formats/container/crc32c.h"

namespace weft::container {
namespace {

// The line ends betray a transfer in text mode.
constexpr std::array<uint8_t, 8> kMagic{'W', 'E', 'F', 'T', '\r', '\n', 0x1A, '\n'};

struct Header {
  std::array<uint8_t, 8> magic;
  uint32_t version;
  uint32_t section_count;
  uint64_t file_size;
  uint32_t reserved;
  uint32_t crc;
};

struct Entry {
  Tag tag;
  uint16_t index;
  uint16_t flags;
  uint64_t offset;
  uint64_t size;
  uint32_t reserved;
  uint32_t crc;
};

static_assert(sizeof(Header) == 32 && sizeof(Entry) == 32);
constexpr uint16_t kRequiredFlag = 1;

uint32_t header_crc(Bytes file, int section_count) {
  return crc32c(file.subspan(sizeof(Header), sizeof(Entry) * section_count),
                crc32c(file.first(offsetof(Header, crc))));
}

Result check_header(Bytes file) {
  const Bytes start = file.first(std::min(file.size(), kMagic.size()));
  if (file.empty()) return refuse(Fault::not_weft, "the file is empty");
  if (!std::equal(start.begin(), start.end(), kMagic.begin())) {
    return refuse(Fault::not_weft, "not a .weft file: it does not start with the format's signature");
  }
  if (file.size() < sizeof(Header)) return refuse(Fault::truncated, "truncated: the header is incomplete");
  const auto header = load<Header>(file.data());
  if (header.version > kFormatVersion) {
    return refuse(Fault::unsupported,
                  "format version %u is newer than version %u, which this build reads; update Weft",
                  header.version, kFormatVersion);
  }
  if (header.version == 0 || header.section_count > kMaxSections) {
    return refuse(Fault::damaged, "damaged: the header is invalid");
  }
  const auto count = static_cast<int>(header.section_count);
  const bool whole_table = file.size() >= header_size(count);
  if (whole_table && header_crc(file, count) != header.crc) {
    return refuse(Fault::damaged, "damaged: the header does not match its checksum");
  }
  if (file.size() < header.file_size) {
    return refuse(Fault::truncated, "truncated: it has %zu of its %" PRIu64 " bytes", file.size(),
                  header.file_size);
  }
  if (!whole_table) return refuse(Fault::damaged, "damaged: the section table does not fit in the file");
  if (file.size() > header.file_size) return refuse(Fault::damaged, "damaged: there are bytes after its end");
  return {};
}

}  // namespace

Result refuse(Fault fault, const char* format, ...) {
  Result result{fault};
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(result.reason.data(), result.reason.size(), format, arguments);
  va_end(arguments);
  return result;
}

std::array<char, 5> tag_name(Tag tag) {
  std::array<char, 5> name{};
  std::transform(tag.begin(), tag.end(), name.begin(), [](char c) { return c >= ' ' && c <= '~' ? c : '?'; });
  return name;
}

size_t header_size(int section_count) { return sizeof(Header) + sizeof(Entry) * section_count; }

Result read_sections(Bytes file, Sections& sections) {
  if (const Result result = check_header(file); !result.ok()) return result;
  const auto count = static_cast<int>(load<Header>(file.data()).section_count);
  sections.count = 0;
  size_t end = header_size(count);
  for (int i = 0; i < count; ++i) {
    const auto entry = load<Entry>(&file[header_size(i)]);
    const auto damaged = [&](const char* cause) {
      return refuse(Fault::damaged, "damaged: section %s %d %s", tag_name(entry.tag).data(), entry.index,
                    cause);
    };
    // Both numbers come from the file, so their sum could wrap.
    if (entry.offset < end || entry.offset % kAlignment != 0 || entry.offset > file.size() ||
        entry.size > file.size() - entry.offset) {
      return damaged("is out of place");
    }
    const Bytes padding = file.subspan(end, entry.offset - end);
    if (std::any_of(padding.begin(), padding.end(), [](uint8_t byte) { return byte != 0; })) {
      return damaged("follows padding that is not zero");
    }
    const Bytes data = file.subspan(entry.offset, entry.size);
    if (crc32c(data) != entry.crc) return damaged("does not match its checksum");
    for (const Section& earlier : sections) {
      if (earlier.tag == entry.tag && earlier.index == entry.index) return damaged("appears twice");
    }
    sections.push({entry.tag, entry.index, (entry.flags & kRequiredFlag) != 0, data});
    end = entry.offset + entry.size;
  }
  return end == file.size() ? Result{}
                            : refuse(Fault::damaged, "damaged: there are bytes after its last section");
}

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
          Entry{section.tag, section.index, section.required ? kRequiredFlag : uint16_t{0}, offset,
                section.data.size(), 0, crc32c(section.data)});
    end = offset + section.data.size();
  }
  store(file.data(), Header{kMagic, kFormatVersion, static_cast<uint32_t>(sections.count), size, 0, 0});
  store(&file[offsetof(Header, crc)], header_crc(file, sections.count));
  return file;
}

}  // namespace weft::container
