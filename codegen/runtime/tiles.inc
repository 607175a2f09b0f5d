// A group of 64 threads takes 16x16 texels of a tile: a patch of 16 blocks.

struct $Tile {
  $Material m;
  int mip;
  int x;
  int y;
  uint blocks_across;
  uint blocks_down;
  uint wrap;
  uint first_texture;
  uint texture_count;  // 0 for a tile that cannot be decoded.
  uint blocks_at;
};

$Tile $tile(uint index) {
  uint at = 10u * index;
  $Tile tile;
  tile.m.offset = $tiles[at];
  tile.mip = int($tiles[at + 1u]);
  tile.x = int($tiles[at + 2u]);
  tile.y = int($tiles[at + 3u]);
  tile.blocks_across = ($tiles[at + 4u] + 3u) / 4u;
  tile.blocks_down = ($tiles[at + 5u] + 3u) / 4u;
  tile.wrap = $tiles[at + 6u];
  tile.first_texture = $tiles[at + 7u];
  tile.texture_count = $tiles[at + 8u];
  tile.blocks_at = $tiles[at + 9u];
  bool held = tile.mip >= $first_mip(tile.m) && tile.mip < $mip_count(tile.m);
  if (!held || !$accepts(tile.m) || tile.texture_count > uint($TILE_TEXTURES)) tile.texture_count = 0u;
  return tile;
}

// A weft_texture is six words: its format, whether it is sRGB, and four channels.
uint $texture_word($Tile tile, uint number, uint word) { return $textures[6u * (tile.first_texture + number) + word]; }

uint $format_channels(uint format) { return format == 7u ? 4u : (format == 5u ? 2u : (format == 4u ? 1u : 0u)); }
uint $block_bytes(uint format) { return min(8u * $format_channels(format), 16u); }

int $wrap_texel(int x, int size, bool repeats) {
  if (!repeats) return clamp(x, 0, size - 1);
  return x < 0 ? size - 1 - int(uint(-1 - x) % uint(size)) : int(uint(x) % uint(size));
}

// Each texel is decoded once, for all textures. Sixteen neighbouring threads take the same texel of
// different blocks, so that in a tier's first mip they read the same weights.
void $decode_patch($Tile tile, uint patch_x, uint patch_y, uint thread) {
  uint block_x = 4u * patch_x + (thread & 3u);
  uint block_y = 4u * patch_y + ((thread >> 2) & 3u);
  if (tile.texture_count == 0u || block_x >= tile.blocks_across || block_y >= tile.blocks_down) return;
  [[loop]] for (uint row = 0u; row < 4u; ++row) {
    int x = $wrap_texel(tile.x + int(4u * block_x + (thread >> 4)), $width(tile.m, tile.mip), (tile.wrap & 1u) != 0u);
    int y = $wrap_texel(tile.y + int(4u * block_y + row), $height(tile.m, tile.mip), (tile.wrap & 2u) != 0u);
    $Texel t = $fetch(tile.m, tile.mip, x, y);
    [[loop]] for (uint number = 0u; number < tile.texture_count; ++number) {
      uint rgba = 0u;
      uint slots = $format_channels($texture_word(tile, number, 0u));
      [[loop]] for (uint slot = 0u; slot < slots; ++slot) {
        uint channel = $texture_word(tile, number, 2u + slot);
        uint value = channel == 255u ? 255u : 0u;
        if (channel < uint($channel_count(tile.m))) value = ($code(tile.m, t, int(channel)) + 128u) / 257u;
        rgba |= value << (8u * slot);
      }
      $stage[256u * number + 64u * row + thread] = rgba;
    }
  }
}

// A thread for each block of each texture.
void $encode_patch($Tile tile, uint patch_x, uint patch_y, uint thread) {
  uint block_x = 4u * patch_x + (thread & 3u);
  uint block_y = 4u * patch_y + ((thread >> 2) & 3u);
  if (block_x >= tile.blocks_across || block_y >= tile.blocks_down) return;
  [[loop]] for (uint number = thread >> 4; number < tile.texture_count; number += 4u) {
    uint format = $texture_word(tile, number, 0u);
    uint at = tile.blocks_at + (block_y * tile.blocks_across + block_x) * $block_bytes(format);
    [[loop]] for (uint earlier = 0u; earlier < number; ++earlier) {
      at += (tile.blocks_across * tile.blocks_down * $block_bytes($texture_word(tile, earlier, 0u)) + 15u) & ~15u;
    }
    uint block = 256u * number + (thread & 15u);
    uint4 bits = uint4(0u, 0u, 0u, 0u);
    if (format == 7u) {
      bits = $encode_bc7(block);
    } else {
      [[loop]] for (uint channel = 0u; channel < $format_channels(format); ++channel) bits = $put_bc4(bits, block, channel);
    }
    if (format == 4u) store2($blocks, at, uint2(bits.z, bits.w));
    if ($block_bytes(format) == 16u) {
      store2($blocks, at, uint2(bits.x, bits.y));
      store2($blocks, at + 8u, uint2(bits.z, bits.w));
    }
  }
}

[[kernel(64)]] void main() {
  $Tile tile = $tile(group_id(2));
  $decode_patch(tile, group_id(0), group_id(1), local_index());
  barrier();
  $encode_patch(tile, group_id(0), group_id(1), local_index());
}
