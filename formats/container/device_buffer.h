// The one buffer that generated code reads a material from. docs/gpu-data.md defines it.
#pragma once

#include "formats/container/shuffle.h"

namespace weft_device {

constexpr int kMostMips = 15;
constexpr int kMostChannels = 32;
constexpr uint32_t kPlainTier = 3;  // In place of a depth.
constexpr uint32_t kNoWeightSet = 255;

enum Storage : uint32_t { kConstant, kNetwork, kPlain };
enum ChannelFlag : uint32_t { kWideSamples = 1, kSrgb = 2, kSinh = 4 };

struct MipEntry {
  uint32_t width, height, depth, plain_offsets;
  uint32_t row_records[2], texture_rows[2];  // Of the fine grid, then the coarse one.
  uint32_t planes[2][kMostPlanes];
  uint32_t weights[kLayouts];  // 0 for a layout that is absent.
  uint32_t unused, weight_set;
};

// For a tiled shape, a row of the fine grid is counted in tiles, and its texture's rows are 1 <<
// texture_rows[0] words long. These take the place of its planes.
enum TiledWord { kTableOffset, kSlicesOffset, kClassPlanes, kRecords };

struct ChannelEntry {
  uint32_t output;  // Its row of the last layer.
  uint32_t min_code, max_code, storage;
  float offset, scale, knee;
  uint32_t flags;
  uint32_t role, map, component, unused;
};

struct OutputEntry {
  uint32_t channel, range;  // The least code, and the greatest in the upper half.
};

struct Table {
  uint32_t first_mip, mip_count, channel_count, output_count;
  uint32_t width, height, wrap, contents;
  uint32_t shape_hash, channel_hash, weight_hash, unused[5];
  MipEntry mips[kMostMips];
  ChannelEntry channels[kMostChannels];
  OutputEntry outputs[kMostOutputs];
};

// Bits of Table::contents after those of the layouts.
constexpr uint32_t kLatentsInTextures = 1U << 16;

struct TierSource {
  int mips;
  uint32_t weight_set;
  const uint8_t* data;
  size_t size;
  uint32_t class_planes = 0;  // A byte for each class.
  uint32_t slices = 0;
};

// What a file says, pointing into it.
struct BufferSource {
  int width, height;
  uint32_t wrap;  // Bit 0 repeats across, and bit 1 down.
  int channel_count;
  ChannelEntry channels[kMostChannels];
  int tier_count;
  TierSource tiers[kMostMips];
  Grids planes;
  NetworkRuns network;
  int set_count;
  const uint8_t* sets[kMostMips];

  bool tiled() const { return network.layers[0].tiled_slots > 0; }
};

struct BufferOptions {
  uint32_t contents;  // A bit for each layout, and kLatentsInTextures.
  int first_mip;      // Tiers that end before it are left out.
};

class Hash {
 public:
  void add(uint32_t word) { value = ((value ^ word) * 0x9E3779B1U) ^ (value >> 15); }

  uint32_t value = 1;
};

// Equal for materials that one shader can decode. 0 for one with no network, which any shader can.
inline uint32_t shape_hash(const BufferSource& source) {
  if (source.network.count == 0) return 0;
  Hash hash;
  for (int grid = 0; grid < 2; ++grid) {
    for (int p = 0; p < kMostPlanes; ++p)
      hash.add(source.planes[grid][p].bytes * 8U + source.planes[grid][p].slots);
  }
  for (int l = 0; l + 1 < source.network.count; ++l)
    hash.add(static_cast<uint32_t>(source.network.layers[l].rows * 32 + source.network.layers[l].matrices));
  return hash.value | 1;
}

inline uint32_t channel_hash(const BufferSource& source) {
  Hash hash;
  for (int c = 0; c < source.channel_count; ++c)
    hash.add(source.channels[c].storage | source.channels[c].role << 8);
  return hash.value | 1;
}

// Covers all that baking puts in the source.
inline uint32_t weight_hash(const BufferSource& source) {
  Hash hash;
  for (int c = 0; c < source.channel_count; ++c)
    hash.add(source.channels[c].min_code | source.channels[c].max_code << 16);
  for (int set = 0; set < source.set_count; ++set)
    for_each_byte(source.network, kDot4, [&](int from, int) { hash.add(source.sets[set][from]); });
  return hash.value | 1;
}

// A tiled shape's slices fill one texture of words, row by row.
struct SliceTexture {
  uint32_t row_shift = 2;
  uint32_t rows = 1;

  SliceTexture(const BufferSource& source, int first_mip) {
    uint64_t words = 0;
    for (int t = 0, end = 0; t < source.tier_count; ++t) {
      end += source.tiers[t].mips;
      if (end > first_mip) words += uint64_t{4} * source.tiers[t].slices;
    }
    while (words > uint64_t{1} << 2 * row_shift) ++row_shift;
    if (words > 0) rows = static_cast<uint32_t>(((words - 1) >> row_shift) + 1);
  }
};

// Lays the buffer out, and fills it unless `out` is null.
class BufferWriter {
 public:
  BufferWriter(const BufferSource& source, BufferOptions options, uint8_t* out)
      : source_(source), options_(options), out_(out) {
    describe();
    for (int layout = 0; layout < kLayouts; ++layout) {
      if ((options.contents >> layout & 1) != 0) add_weights(static_cast<Layout>(layout));
    }
    for (int t = 0, mip = 0; t < source.tier_count && problem == nullptr; mip += source.tiers[t++].mips) {
      if (mip + source.tiers[t].mips > options.first_mip) add_tier(source.tiers[t], mip);
    }
    if (size > UINT32_MAX) problem = "it needs a buffer of more than 4 GB; start from a later mip";
    if (out != nullptr) std::memcpy(out, &table, sizeof table);
  }

  Table table{};
  uint64_t size = 0;
  uint32_t texture_rows[2]{};  // Of each grid's textures, in which the tiers are stacked.
  const char* problem = nullptr;

 private:
  // Zeros follow the bytes, up to a multiple of 64.
  uint32_t add(const void* bytes, uint64_t count) {
    const uint64_t start = size;
    size += (count + 63) / 64 * 64;
    if (out_ != nullptr) {
      const uint64_t copied = bytes != nullptr ? count : 0;
      if (copied > 0) std::memcpy(out_ + start, bytes, copied);
      std::memset(out_ + start + copied, 0, size - start - copied);
    }
    return static_cast<uint32_t>(start);
  }

  void describe() {
    add(nullptr, sizeof table);
    table.first_mip = kMostMips;
    table.channel_count = static_cast<uint32_t>(source_.channel_count);
    table.width = static_cast<uint32_t>(source_.width);
    table.height = static_cast<uint32_t>(source_.height);
    table.wrap = source_.wrap;
    table.contents = options_.contents;
    table.shape_hash = shape_hash(source_);
    table.channel_hash = channel_hash(source_);
    table.weight_hash = out_ != nullptr ? weight_hash(source_) : 0;
    for (uint32_t c = 0; c < table.channel_count; ++c) {
      const ChannelEntry& channel = table.channels[c] = source_.channels[c];
      if (channel.storage == kNetwork)
        table.outputs[table.output_count++] = {c, channel.min_code | channel.max_code << 16};
    }
  }

  void add_weights(Layout layout) {
    for (int set = 0; set < source_.set_count; ++set) {
      set_offsets_[set][layout] = add(nullptr, shuffled_size(source_.network, layout));
      if (out_ != nullptr)
        shuffle(source_.network, layout, source_.sets[set], out_ + set_offsets_[set][layout]);
    }
  }

  // Fills in what a tier's mips share, as offsets into its data. Returns the bytes of its planes.
  uint64_t place_planes(const TierSource& tier, MipEntry& entry) {
    uint64_t end = uint64_t{16} * tier.slices;
    for (int grid = 0; grid < 2; ++grid) {
      const uint32_t side = 4U << grid;
      const uint32_t rows = (entry.height + side - 1) / side + 1;
      entry.row_records[grid] = (entry.width + side - 1) / side + 1;
      entry.texture_rows[grid] = texture_rows[grid];
      texture_rows[grid] += rows;
      for (int p = 0; p < kMostPlanes; ++p) {
        entry.planes[grid][p] = static_cast<uint32_t>(end);
        end += (uint64_t{entry.row_records[grid]} * rows * source_.planes[grid][p].bytes + 15) / 16 * 16;
      }
    }
    std::memcpy(entry.weights, set_offsets_[tier.weight_set], sizeof set_offsets_[0]);
    entry.weight_set = tier.weight_set;
    return end;
  }

  static uint32_t tiles_along(uint32_t texels) { return (texels + 15) / 16; }

  void describe_tiles(const TierSource& tier, uint64_t base, uint64_t latent_bytes, MipEntry& entry) {
    const bool textures = (options_.contents & kLatentsInTextures) != 0;
    entry.row_records[0] = tiles_along(entry.width);
    entry.texture_rows[0] = SliceTexture(source_, options_.first_mip).row_shift;
    entry.planes[0][kTableOffset] = static_cast<uint32_t>(base + latent_bytes);
    entry.planes[0][kSlicesOffset] = textures ? 16 * slices_ : static_cast<uint32_t>(base);
    entry.planes[0][kClassPlanes] = tier.class_planes;
    entry.planes[0][kRecords] = (entry.width + 3) / 4 | (entry.height + 3) / 4 << 16;
    slices_ += tier.slices;
  }

  void add_tier(const TierSource& tier, int first) {
    const bool plain = tier.weight_set == kNoWeightSet;
    MipEntry* mips = table.mips + first;
    uint64_t texels = 0;
    for (int m = 0; m < tier.mips; ++m) {
      mips[m].width = table.width >> (first + m) > 0 ? table.width >> (first + m) : 1;
      mips[m].height = table.height >> (first + m) > 0 ? table.height >> (first + m) : 1;
      texels += uint64_t{mips[m].width} * mips[m].height;
    }
    const uint64_t latent_bytes = plain ? 0 : place_planes(tier, mips[0]);
    uint64_t starts[kMostChannels]{};
    const uint32_t tiles =
        !plain && source_.tiled() ? tiles_along(mips[0].width) * tiles_along(mips[0].height) : 0;
    uint64_t end = latent_bytes + (tiles + 31) / 32 * 16;
    for (int c = 0; c < source_.channel_count; ++c) {
      starts[c] = end;
      const uint32_t storage = source_.channels[c].storage;
      if (storage == kPlain || (storage == kNetwork && plain)) end += (texels * sample_bytes(c) + 3) / 4 * 4;
    }
    if (end != tier.size) {
      problem = "a tier is missing or has the wrong size";
      return;
    }
    const uint64_t skipped = (options_.contents & kLatentsInTextures) != 0 ? latent_bytes : 0;
    const uint64_t base = add(tier.data + skipped, end - skipped) - skipped;
    for (auto& planes : mips[0].planes) {
      for (uint32_t& plane : planes) plane = plain || skipped > 0 ? 0 : static_cast<uint32_t>(base + plane);
    }
    if (tiles > 0) describe_tiles(tier, base, latent_bytes, mips[0]);
    for (int m = 0; m < tier.mips; ++m) {
      MipEntry entry = mips[0];
      entry.width = mips[m].width;
      entry.height = mips[m].height;
      entry.depth = plain ? kPlainTier : static_cast<uint32_t>(m);
      uint32_t offsets[kMostChannels]{};
      for (int c = 0; c < source_.channel_count; ++c) {
        offsets[c] = static_cast<uint32_t>(base + starts[c]);
        starts[c] += uint64_t{entry.width} * entry.height * sample_bytes(c);
      }
      entry.plain_offsets = add(offsets, sizeof(uint32_t) * table.channel_count);
      mips[m] = entry;
    }
    if (table.first_mip == kMostMips) table.first_mip = static_cast<uint32_t>(first);
    table.mip_count = static_cast<uint32_t>(first + tier.mips);
  }

  uint64_t sample_bytes(int channel) const {
    return (source_.channels[channel].flags & kWideSamples) != 0 ? 2 : 1;
  }

  const BufferSource& source_;
  BufferOptions options_;
  uint8_t* out_;
  uint32_t set_offsets_[kMostMips][kLayouts]{};
  uint32_t slices_ = 0;  // Of the tiers so far.
};

}  // namespace weft_device
