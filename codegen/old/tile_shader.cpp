#include "codegen/old/tile_shader.h"

#include <embedded/kBlocksText.h>
#include <embedded/kLinesText.h>
#include <embedded/kTilesText.h>
#include <fmt/core.h>

namespace weft::codegen {
namespace {

// The block encoders add one thing to the portable dialect: $Color, a vector of four floats, with its
// operators and dot, min, max and clamp.
struct TileLanguage {
  std::string_view bindings;
  std::string_view entry_point;
};

constexpr std::string_view kTileLimits = R"(
// The most textures that a tile may have. Each takes 1 KB of shared memory.
#ifndef $TILE_TEXTURES
#define $TILE_TEXTURES 8
#endif
)";

constexpr TileLanguage kGlslTiles{R"(
layout(std430, set = $SET, binding = 1) writeonly buffer $Blocks { uvec2 $blocks[]; };
layout(std430, set = $SET, binding = 2) readonly buffer $Tiles { uint $tiles[]; };
layout(std430, set = $SET, binding = 3) readonly buffer $Textures { uint $textures[]; };
shared uint $stage[256 * $TILE_TEXTURES];
#define $Color vec4
#define $WRITE_PAIR(at, low, high) $blocks[(at) >> 3] = uvec2(low, high)
#define $TILE_WORD(index) $tiles[index]
#define $TEXTURE_WORD(index) $textures[index]
)",
                                  R"(
layout(local_size_x = 64) in;

void main() {
  $Tile tile = $tile(gl_WorkGroupID.z);
  $decode_patch(tile, gl_WorkGroupID.x, gl_WorkGroupID.y, gl_LocalInvocationIndex);
  barrier();
  $encode_patch(tile, gl_WorkGroupID.x, gl_WorkGroupID.y, gl_LocalInvocationIndex);
}
)"};

constexpr TileLanguage kHlslTiles{R"(
RWByteAddressBuffer $blocks : register(u1, $SPACE);
ByteAddressBuffer $tiles : register(t2, $SPACE);
ByteAddressBuffer $textures : register(t3, $SPACE);
groupshared uint $stage[256 * $TILE_TEXTURES];
#define $Color float4
#define $WRITE_PAIR(at, low, high) $blocks.Store2(at, uint2(low, high))
#define $TILE_WORD(index) $tiles.Load(4u * (index))
#define $TEXTURE_WORD(index) $textures.Load(4u * (index))
)",
                                  R"(
[numthreads(64, 1, 1)]
void main(uint3 group : SV_GroupID, uint thread : SV_GroupIndex) {
  $Tile tile = $tile(group.z);
  $decode_patch(tile, group.x, group.y, thread);
  GroupMemoryBarrierWithGroupSync();
  $encode_patch(tile, group.x, group.y, thread);
}
)"};

constexpr std::string_view kStagedTexel = R"(
// The stage is ordered by texture, texel and then block, so that neighbouring threads use different banks.
FN $Color $staged(uint block, uint texel) {
  uint rgba = $stage[block + 16u * texel];
  return $Color(float(rgba & 255u), float((rgba >> 8) & 255u), float((rgba >> 16) & 255u), float(rgba >> 24));
}
)";

}  // namespace

File tile_shader(Target target, const Printer& printer, const Generated& decoder) {
  const TileLanguage& language = target == Target::glsl ? kGlslTiles : kHlslTiles;
  const std::string text =
      fmt::format("{}{}{}\n{}\n{}\n{}{}", kTileLimits, language.bindings, kStagedTexel, embedded::kLinesText,
                  embedded::kBlocksText, embedded::kTilesText, language.entry_point);
  return {decoder.name + "_tiles" + printer.source_extension,
          printer.first_lines + decoder.header.text + spell(text, printer, decoder.name)};
}

}  // namespace weft::codegen
