// What a .weft file holds. A model points into bytes that its user keeps alive.
#pragma once

#include <string_view>

#include "formats/container/bytes.h"
#include "formats/container/class_table.h"
#include "formats/container/shape.h"

namespace weft::container {

inline constexpr int kMaxSide = 16384;
inline constexpr int kMaxMips = 15;
inline constexpr int kMaxChannels = 32;
inline constexpr int kMaxMapChannels = 4;
inline constexpr int kMaxNameBytes = 255;
inline constexpr int kCodeMax = 65535;
inline constexpr size_t kAlignment = 16;
inline constexpr uint8_t kNoWeights = 255;

enum class Storage : uint8_t { constant, network, plain };
enum class Curve : uint8_t { linear, sinh };
enum class SourceType : uint8_t { u8, u16, f32 };

struct StoredChannel {
  uint8_t role = 0;
  bool srgb = false;
  Storage storage = Storage::constant;
  Curve curve = Curve::linear;
  uint16_t min_code = 0;
  uint16_t max_code = 0;
  float offset = 0;
  float scale = 1;
  float knee = 1;

  // The value that a 16-bit code stands for.
  [[nodiscard]] float value(uint16_t code) const;
};

struct StoredMap {
  std::string_view name;
  int channels = 0;
  SourceType source_type = SourceType::u8;
  uint8_t normal_convention = 0;
  uint8_t block_format = 0;
  float alpha_cutoff = -1;  // Negative if there is none.
  float psnr = 0;
  Bytes kept_blocks{};  // Its BLKS section, if it has one. write_model leaves it out.
};

// Their names in 0.1.0.
using Channel = StoredChannel;
using Map = StoredMap;

struct Tier {
  int first_mip = 0;
  int mips = 1;
  uint8_t weight_set = kNoWeights;  // With none, the network's channels are stored plain too.
  Bytes data;
  bool attached = true;  // False while a streamed material lacks it. Then `data` is empty.
  // For a tiled shape.
  ClassPlanes class_planes{};
  uint32_t slices = 0;

  [[nodiscard]] bool has_network() const { return weight_set != kNoWeights; }
};

struct Model {
  std::string_view name;
  int width = 0;
  int height = 0;
  std::array<bool, 2> repeats{};
  float psnr = 0;
  List<StoredMap, kMaxChannels> maps;
  List<StoredChannel, kMaxChannels> channels;  // Each map's in turn.
  std::string_view shape_name;
  Shape shape;  // Empty if there is no weight set.
  List<Bytes, kMaxMips> weight_sets;
  List<Tier, kMaxMips> tiers;
  uint32_t format_version = 1;  // A shape is tiled in format 2, and only there.

  [[nodiscard]] int mip_count() const {
    int mips = 0;
    for (int side = std::max(width, height); side > 0; side /= 2) ++mips;
    return mips;
  }
  [[nodiscard]] int mip_width(int mip) const { return std::max(1, width >> mip); }
  [[nodiscard]] int mip_height(int mip) const { return std::max(1, height >> mip); }
  [[nodiscard]] int outputs() const;
  [[nodiscard]] int tier_of(int mip) const;
  [[nodiscard]] bool has_mip(int mip) const { return tiers[tier_of(mip)].attached; }
  [[nodiscard]] int first_channel(int map) const;
  // Bytes of one of the channel's plain samples.
  [[nodiscard]] int sample_bytes(int channel) const;
};

[[nodiscard]] constexpr size_t aligned(size_t size) {
  return (size + kAlignment - 1) / kAlignment * kAlignment;
}

[[nodiscard]] constexpr uint8_t code_to_8_bits(uint16_t code) {
  return static_cast<uint8_t>((code + 128) / 257);
}

struct GridLayout {
  int width = 0;  // In records.
  int height = 0;
  std::array<size_t, kMaxPlanes> offsets{};
};

// A tiled grid. Its slices start the tier's data, and its last records, being its first, are not stored.
struct TileLayout {
  int across = 0;
  int down = 0;
  size_t table = 0;

  [[nodiscard]] size_t count() const { return static_cast<size_t>(across) * down; }
};

// Where things lie in a tier's data.
struct TierLayout {
  static constexpr size_t kAbsent = SIZE_MAX;

  GridLayout fine;
  GridLayout coarse;
  std::array<size_t, kMaxChannels> plain{};  // A channel's mips follow each other from here.
  size_t size = 0;
  TileLayout tiles{};
};

[[nodiscard]] TierLayout tier_layout(const Model& model, const Tier& tier);

// For a tier of a tiled shape, with its data.
[[nodiscard]] ClassTable class_table(const Model& model, const Tier& tier);

// Texels of the tier's mips before `mip`.
[[nodiscard]] size_t texels_before(const Model& model, const Tier& tier, int mip);

}  // namespace weft::container
