// Reads a .weft file for generated host code, which may use nothing but the vendor's toolkit. It
// checks every size, and the checksums of what it uses. Unlike weft_open, it does not prove that the
// weights cannot overflow: weights that did would give wrong values, but no stray access.
#ifndef WEFT_DEVICE_LOADER_H
#define WEFT_DEVICE_LOADER_H

#include "formats/container/device_buffer.h"

namespace weft_device {

// Gives zeros once past the end.
struct FileBytes {
  const uint8_t* at = nullptr;
  size_t left = 0;
  bool overran = false;

  void skip(size_t count) {
    overran = overran || count > left;
    at += overran ? left : count;
    left -= overran ? left : count;
  }
  template <class T>
  T read() {
    T value{};
    if (left >= sizeof value) std::memcpy(&value, at, sizeof value);
    skip(sizeof value);
    return value;
  }
  uint8_t byte() { return read<uint8_t>(); }
  bool whole() const { return at != nullptr && !overran && left == 0; }
};

class FileChecksum {
 public:
  FileChecksum() {
    for (uint32_t i = 0; i < 256; ++i) {
      table_[i] = i;
      for (int bit = 0; bit < 8; ++bit) table_[i] = table_[i] >> 1 ^ (table_[i] & 1) * 0x82F63B78U;
    }
  }
  uint32_t of(const uint8_t* bytes, size_t count, uint32_t before = 0) const {
    uint32_t crc = ~before;
    for (size_t i = 0; i < count; ++i) crc = crc >> 8 ^ table_[(crc ^ bytes[i]) & 255];
    return ~crc;
  }

 private:
  uint32_t table_[256];
};

struct FileSections {
  FileBytes description, shape, sets[kMostMips], tiers[kMostMips];
};

inline const char* find_sections(const uint8_t* file, size_t size, FileSections& found) {
  if (size < 32 || std::memcmp(file, "WEFT\r\n\x1a\n", 8) != 0) return "it is not a .weft file";
  FileBytes in{file + 8, size - 8};
  if (in.read<uint32_t>() > 1) return "it has a newer format version than this code";
  const size_t count = in.read<uint32_t>();
  if (in.read<uint64_t>() != size || count > (size - 32) / 32) return "it is truncated or damaged";
  in.skip(4);
  const FileChecksum checksum;
  if (in.read<uint32_t>() != checksum.of(file + 32, 32 * count, checksum.of(file, 28)))
    return "its header is damaged";
  for (size_t i = 0; i < count; ++i) {
    const uint8_t* tag = in.at;
    in.skip(4);
    const auto index = in.read<uint16_t>();
    const bool required = (in.read<uint16_t>() & 1) != 0;
    const auto offset = in.read<uint64_t>();
    const auto bytes = in.read<uint64_t>();
    in.skip(4);
    const auto crc = in.read<uint32_t>();
    const auto is = [&](const char* name, int most) {
      return std::memcmp(tag, name, 4) == 0 && index < most;
    };
    FileBytes* section = is("DESC", 1)           ? &found.description
                         : is("SHAP", 1)         ? &found.shape
                         : is("WGHT", kMostMips) ? &found.sets[index]
                         : is("TIER", kMostMips) ? &found.tiers[index]
                                                 : nullptr;
    if (section == nullptr && required) return "it needs a feature that this code lacks";
    if (section == nullptr) continue;
    if (offset > size || bytes > size - offset || checksum.of(file + offset, bytes) != crc)
      return "a section is damaged";
    *section = {file + offset, static_cast<size_t>(bytes)};
  }
  return nullptr;
}

inline bool read_channels(FileBytes& in, BufferSource& source) {
  for (uint32_t map = 0, maps = in.byte(); map < maps; ++map) {
    in.skip(in.byte());
    const uint32_t channels = in.byte();
    const bool wide = in.byte() != 0;
    in.skip(10);
    for (uint32_t component = 0; component < channels; ++component) {
      if (source.channel_count == kMostChannels) return false;
      ChannelEntry& channel = source.channels[source.channel_count++];
      channel.map = map;
      channel.component = component;
      channel.role = in.byte();
      if (wide) channel.flags |= kWideSamples;
      if (in.byte() != 0) channel.flags |= kSrgb;
      channel.storage = in.byte();
      if (in.byte() != 0) channel.flags |= kSinh;
      channel.min_code = in.read<uint16_t>();
      channel.max_code = in.read<uint16_t>();
      channel.offset = in.read<float>();
      channel.scale = in.read<float>();
      channel.knee = in.read<float>();
      if (channel.storage > kPlain) return false;
    }
  }
  return source.channel_count > 0;
}

inline bool read_shape(FileBytes in, BufferSource& source) {
  in.skip(in.byte());
  for (int grid = 0; grid < 2; ++grid) {
    for (int p = 0, planes = in.byte(); p < planes; ++p) {
      const uint8_t bytes = in.byte();
      const uint8_t slots = in.byte();
      if (p == kMostPlanes || bytes == 0 || bytes > 16 || slots == 0 || slots > 4) return false;
      source.planes[grid][p] = {bytes, slots};
    }
  }
  const int synthesis = in.byte();
  const int layers = in.byte();
  if (layers < 1 || layers > 3) return false;
  int hidden[3]{};
  for (int l = 0; l < layers; ++l) hidden[l] = in.byte();
  int outputs = 0;
  for (int c = 0; c < source.channel_count; ++c) {
    if (source.channels[c].storage == kNetwork) source.channels[c].output = static_cast<uint32_t>(outputs++);
  }
  source.network = material_network(source.planes, synthesis, hidden, layers, outputs);
  return in.whole();
}

inline bool read_tiers(FileBytes& in, const FileSections& sections, BufferSource& source) {
  int left = 1;
  while ((source.width | source.height) >> left != 0) ++left;
  for (int count = in.byte(); count > 0; --count) {
    const int mips = in.byte();
    const uint32_t set = in.byte();
    left -= mips;
    if (mips == 0 || left < 0 || (set != kNoWeightSet && (mips > 3 || int(set) >= source.set_count)))
      return false;
    const FileBytes& data = sections.tiers[source.tier_count];
    source.tiers[source.tier_count++] = {mips, set, data.at, data.left};
  }
  return left == 0 && in.whole();
}

// Returns null, or the reason that the file is refused. `source` starts zeroed. BufferWriter checks the
// tiers' sizes.
inline const char* read_source(const uint8_t* file, size_t size, BufferSource& source) {
  FileSections sections;
  if (const char* problem = find_sections(file, size, sections)) return problem;
  FileBytes& in = sections.description;
  source.width = in.read<uint16_t>();
  source.height = in.read<uint16_t>();
  if (source.width < 1 || source.height < 1 || source.width > 16384 || source.height > 16384)
    return "its size is invalid";
  for (int axis = 0; axis < 2; ++axis) source.wrap |= in.byte() != 0 ? 1U << axis : 0U;
  in.skip(4);
  in.skip(in.byte());
  if (!read_channels(in, source)) return "its maps are invalid";
  if (sections.shape.at != nullptr) {
    if (!read_shape(sections.shape, source)) return "its shape is invalid";
    for (const FileBytes& set : sections.sets) {
      if (set.at == nullptr) break;
      if (set.left != row_major_size(source.network)) return "a weight set has the wrong size";
      source.sets[source.set_count++] = set.at;
    }
  }
  return read_tiers(in, sections, source) ? nullptr : "its tiers are invalid";
}

}  // namespace weft_device

#endif
