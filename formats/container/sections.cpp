#include "formats/container/sections.h"

#include <cinttypes>
#include <cstdarg>
#include <cstdio>

#include "formats/container/file_header.h"

namespace weft::container {
namespace {

enum class Part { whole, start };

Result check_header(Bytes file, Part part) {
  const Bytes start = file.first(std::min(file.size(), kMagic.size()));
  if (file.empty()) return refuse(Fault::not_weft, "the file is empty");
  if (!std::equal(start.begin(), start.end(), kMagic.begin())) {
    return refuse(Fault::not_weft, "not a .weft file: it does not start with the format's signature");
  }
  if (file.size() < sizeof(FileHeader))
    return refuse(Fault::truncated, "truncated: the header is incomplete");
  const auto header = load<FileHeader>(file.data());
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
  if (file.size() < header.file_size && (part == Part::whole || !whole_table)) {
    return refuse(Fault::truncated, "truncated: it has %" PRIu64 " of its %" PRIu64 " bytes",
                  uint64_t{file.size()}, header.file_size);
  }
  if (!whole_table) return refuse(Fault::damaged, "damaged: the section table does not fit in the file");
  if (file.size() > header.file_size) return refuse(Fault::damaged, "damaged: there are bytes after its end");
  return {};
}

Result damaged(const Section& section, const char* cause) {
  return refuse(Fault::damaged, "damaged: section %s %d %s", tag_name(section.tag).data(), section.index,
                cause);
}

// Both numbers come from the file, so their sum could wrap.
bool lies_within(const Section& section, uint64_t size) {
  return section.offset <= size && section.size <= size - section.offset;
}

Section section_at(Bytes file, int position) {
  const auto entry = load<SectionEntry>(&file[header_size(position)]);
  Section section{entry.tag,  entry.index, (entry.flags & kRequiredFlag) != 0, {}, entry.offset,
                  entry.size, entry.crc};
  if (lies_within(section, file.size())) section.data = file.subspan(section.offset, section.size);
  return section;
}

Result read_table(Bytes file, Part part, Sections& sections) {
  if (const Result result = check_header(file, part); !result.ok()) return result;
  const auto header = load<FileHeader>(file.data());
  const auto count = static_cast<int>(header.section_count);
  sections.count = 0;
  sections.format_version = header.version;
  uint64_t end = header_size(count);
  for (int i = 0; i < count; ++i) {
    const Section section = section_at(file, i);
    if (section.offset < end || section.offset % kAlignment != 0 || !lies_within(section, header.file_size))
      return damaged(section, "is out of place");
    for (; end < std::min<uint64_t>(section.offset, file.size()); ++end)
      if (file[end] != 0) return damaged(section, "follows padding that is not zero");
    if (section.loaded()) {
      if (const Result result = check_section_data(section, section.data); !result.ok()) return result;
    }
    if (find_section(sections, section.tag, section.index) != nullptr)
      return damaged(section, "appears twice");
    sections.push(section);
    end = section.offset + section.size;
  }
  return end == header.file_size ? Result{}
                                 : refuse(Fault::damaged, "damaged: there are bytes after its last section");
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

size_t header_size(int section_count) { return sizeof(FileHeader) + sizeof(SectionEntry) * section_count; }

Result read_sections(Bytes file, Sections& sections) { return read_table(file, Part::whole, sections); }

Result read_first_sections(Bytes start, Sections& sections) {
  return read_table(start, Part::start, sections);
}

Sections list_sections(Bytes file) {
  Sections sections;
  const auto header = load<FileHeader>(file.data());
  sections.format_version = header.version;
  for (int i = 0; i < static_cast<int>(header.section_count); ++i) sections.push(section_at(file, i));
  return sections;
}

Result check_section_data(const Section& section, Bytes data) {
  if (data.size() < section.size) {
    return refuse(Fault::truncated, "truncated: section %s %d has %" PRIu64 " of its %" PRIu64 " bytes",
                  tag_name(section.tag).data(), section.index, uint64_t{data.size()}, section.size);
  }
  if (data.size() > section.size) return damaged(section, "has bytes after its end");
  return crc32c(data) == section.crc ? Result{} : damaged(section, "does not match its checksum");
}

const Section* find_section(const Sections& sections, Tag tag, int index) {
  const Section* found = std::find_if(sections.begin(), sections.end(), [&](const Section& section) {
    return section.tag == tag && section.index == index;
  });
  return found == sections.end() ? nullptr : found;
}

}  // namespace weft::container
