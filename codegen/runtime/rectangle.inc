// One wave's share of a rectangle, of `waves` shares. Every lane of the wave must call it, with the same
// arguments. Codes are interleaved, and rows start `row_stride` codes apart.
// False, with nothing written, if the buffer lacks the rectangle or this card's layout.
bool $decode_rectangle($Material m, $Rectangle area, ushort* out, ulong row_stride,
                          int wave, int waves) {
  if (!$holds(m, area)) return false;
  int count = $channel_count(m);
#if $USES_BLOCKS
  $Cells cells;
  cells.area = area;
  cells.depth = int($load1(m, $mip_entry(area.mip), 8u));
  cells.outputs = int($load1(m, 0u, 12u));
  cells.out = out;
  cells.row_stride = row_stride;
  if (cells.depth != $PLAIN_TIER) {
    const uchar* weights = $block_weights(m, $mip_entry(area.mip));
    if (!bool(weights)) return false;
    int shift = 2 - cells.depth;
    // A wave pays for the richest tile that it touches, so there it goes down each column of a row of tiles.
    int band = $IS_TILED ? 4 : 1;
    int top = (area.y >> shift) / band * band;
    int bottom = (area.y + area.height - 1) >> shift;
    int across = ((area.x + area.width - 1) >> shift) - (area.x >> shift) + 1;
    int total = across * ((bottom - top) / band + 1) * band;
    [[loop]] for (int group = wave; group < (total + $CELLS - 1) / $CELLS; group += waves) {
      [[unroll]] for (int row = 0; row < $ROWS; ++row) {
        int cell = group * $CELLS + $own_cell(row);
        cells.repeated[row] = cell >= total;
        cell = cell < total ? cell : total - 1;
        cells.x[row] = (area.x >> shift) + int(uint(cell / band) % uint(across));
        cells.y[row] = top + int(uint(cell / band) / uint(across)) * band + cell % band;
        if ($IS_TILED && cells.y[row] > bottom) {
          cells.repeated[row] = true;
          cells.y[row] = bottom;
        }
      }
      $decode_cells(m, cells, weights);
    }
    if (cells.outputs == int($load1(m, 0u, 8u))) return true;
  }
#endif
  int texels = area.width * area.height;
  [[loop]] for (int group = wave; group < (texels + $WAVE_SIZE - 1) / $WAVE_SIZE; group += waves) {
    int index = group * $WAVE_SIZE + $lane();
    if (index >= texels) break;
    int x = int(uint(index) % uint(area.width));
    int y = int(uint(index) / uint(area.width));
    ushort* codes = out + ulong(uint(y)) * row_stride + uint(x * count);
#if $USES_BLOCKS
    $Place place = $place(m, area.mip, area.x + x, area.y + y);
    [[unroll($KNOWS_CHANNELS)]] for (int channel = 0; channel < count; ++channel) {
      uint4 about = $about(m, channel);
      if (!$is_computed(place, about)) codes[channel] = $Code(clamp($stored(m, place, channel, about), int(about.y), int(about.z)));
    }
#else
    $decode_texel(m, area.mip, area.x + x, area.y + y, codes);
#endif
  }
  return true;
}
