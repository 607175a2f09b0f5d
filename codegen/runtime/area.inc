struct $Rectangle {
  int mip, x, y, width, height;
};

bool $holds($Material m, $Rectangle area) {
  return area.mip >= $first_mip(m) && area.mip < $mip_count(m) && area.x >= 0 && area.y >= 0 && area.width > 0 &&
         area.height > 0 && area.width <= $width(m, area.mip) - area.x && area.height <= $height(m, area.mip) - area.y;
}

#if !$HAS_WAVES
// Codes are interleaved, and rows start `row_stride` codes apart. False, with nothing written, if the buffer lacks
// the rectangle.
bool $decode_rectangle($Material m, $Rectangle area, ushort* out, ulong row_stride) {
  if (!$holds(m, area)) return false;
  for (int y = 0; y < area.height; ++y) {
    for (int x = 0; x < area.width; ++x) {
      $decode_texel(m, area.mip, area.x + x, area.y + y, out + ulong(y) * row_stride + x * $channel_count(m));
    }
  }
  return true;
}
#endif
