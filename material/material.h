#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <optional>
#include <string>
#include <vector>

#include "material/image.h"

namespace weft {

inline constexpr int kMaxImageSide = 16384;
inline constexpr int kMaxMaterialChannels = 32;

// What one channel means. Files store these numbers, so new roles go at the end.
enum class Role : uint8_t {
  data,
  unused,  // Holds its place in a packed map, and is filled with a constant.
  color,
  opacity,
  normal,
  roughness,
  gloss,
  metalness,
  occlusion,
  height,
  emissive,
  specular,
  transmission,
  cavity,
  mask,
};

// Files store these numbers too.
enum class NormalConvention : uint8_t { none, opengl, directx };
enum class Wrap : uint8_t { clamp, repeat };

struct Channel {
  Role role = Role::data;
  bool srgb = false;
  float loss_weight = 1;  // Multiplies the channel's squared error in training.
};

// One texture of a material, which `decompress` writes as one image.
struct Map {
  std::string name;               // The source's stem. Unique in its material.
  std::vector<Channel> channels;  // One to four.
  // Mip 0 at the material's size, then every mip down to 1x1. All have one sample type, as many
  // channels as `channels`, and finite values.
  std::vector<Image> levels;
  NormalConvention normal_convention = NormalConvention::none;
  std::optional<float> alpha_cutoff;  // Set if the map's opacity channel is a cut-out.
  bool plain = false;                 // Stored beside the network instead of through it.
  bool handmade_mips = false;         // Some level was supplied, not filtered from mip 0.
  std::optional<float> min_psnr;
  std::string block_format;  // Preferred for transcoding: empty, "BC1" to "BC5", "BC6H" or "BC7".
  bool keep_blocks = false;  // Also stored as BCn, beside what the network holds.
};

struct Material {
  std::string name;
  int width = 0;
  int height = 0;
  std::array<Wrap, 2> wrap{Wrap::clamp, Wrap::clamp};  // Across, then down.
  std::vector<Map> maps;
  bool discard_hidden = false;  // Spend no bits on texels that the opacity channel hides.
  // What a manifest asks for. The command line overrides both.
  std::optional<double> bpp;
  std::optional<double> psnr;
  // For each mip, a byte a texel, which is 0 where no mesh samples it. Empty if every texel counts.
  std::vector<std::vector<uint8_t>> mapped{};

  [[nodiscard]] bool discards_texels() const { return discard_hidden || !mapped.empty(); }
};

[[nodiscard]] constexpr int mip_count(int width, int height) {
  return static_cast<int>(std::bit_width(static_cast<unsigned>(std::max(width, height))));
}

[[nodiscard]] constexpr int mip_side(int side, int mip) { return std::max(1, side >> mip); }

}  // namespace weft
