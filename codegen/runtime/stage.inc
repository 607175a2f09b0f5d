// The tile shader's bindings, and the memory in which a group keeps the texels that it has decoded.

// The most textures that a tile may have. Each takes 1 KB of shared memory.
[[overridable]] const int $TILE_TEXTURES = 8;
const int $STAGE_WORDS = 256 * $TILE_TEXTURES;

[[binding(1)]] buffer uint $blocks;
[[binding(2)]] const buffer uint $tiles;
[[binding(3)]] const buffer uint $textures;
shared uint $stage[$STAGE_WORDS];

// The stage is ordered by texture, texel and then block, so that neighbouring threads use different banks.
float4 $staged(uint block, uint texel) {
  uint rgba = $stage[block + 16u * texel];
  return float4(float(rgba & 255u), float((rgba >> 8) & 255u), float((rgba >> 16) & 255u), float(rgba >> 24));
}
