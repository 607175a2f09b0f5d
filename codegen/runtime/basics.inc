#define $PLAIN_TIER 3
#define $CONSTANT 0u
#define $NETWORK 1u

FN $Quad $quad(uint x, uint y, uint z, uint w) {
  $Quad quad;
  quad.x = x;
  quad.y = y;
  quad.z = z;
  quad.w = w;
  return quad;
}

FN int $clamp(int value, int least, int most) {
  int above = value < least ? least : value;
  return above > most ? most : above;
}

#ifndef $HAS_DOT
FN int $dot(uint a, uint b, int sum) {
  return sum + (int(a << 24) >> 24) * (int(b << 24) >> 24) + (int(a << 16) >> 24) * (int(b << 16) >> 24) +
         (int(a << 8) >> 24) * (int(b << 8) >> 24) + (int(a) >> 24) * (int(b) >> 24);
}
#endif

#ifndef $FINISH
#define $FINISH(word)
#endif

#ifndef $HAS_PACK
FN uint $pack(int x, int y, int z, int w) {
  return (uint($clamp(x, -128, 127)) & 255u) | ((uint($clamp(y, -128, 127)) & 255u) << 8) |
         ((uint($clamp(z, -128, 127)) & 255u) << 16) | (uint($clamp(w, -128, 127)) << 24);
}
#endif

struct $Sums {
  int x;
  int y;
  int z;
  int w;
};

FN $Sums $sums($Quad biases) {
  $Sums sums;
  sums.x = int(biases.x);
  sums.y = int(biases.y);
  sums.z = int(biases.z);
  sums.w = int(biases.w);
  return sums;
}

FN $Sums $add_products($Sums sums, $Quad weights, uint inputs) {
  sums.x = $dot(weights.x, inputs, sums.x);
  sums.y = $dot(weights.y, inputs, sums.y);
  sums.z = $dot(weights.z, inputs, sums.z);
  sums.w = $dot(weights.w, inputs, sums.w);
  return sums;
}

// From its lowest bits up, `rescale` is the first shift, the second, and a 16-bit multiplier.
FN int $rescale(int sum, uint rescale, uint rounding) {
  return ((sum >> int(rescale & 31u)) * int(rescale >> 16) + int(rounding)) >> int((rescale >> 8) & 31u);
}

FN uint $activate($Sums sums, $Quad rescales, $Quad roundings) {
  return $pack($rescale(sums.x, rescales.x, roundings.x), $rescale(sums.y, rescales.y, roundings.y),
               $rescale(sums.z, rescales.z, roundings.z), $rescale(sums.w, rescales.w, roundings.w));
}

// For one or two bytes. The rest of the word is whatever follows them.
FN uint $load_narrow($Material m, uint offset) { return $load1(m, offset & ~3u, 0u) >> (8u * (offset & 3u)); }

#ifndef $HAS_BYTES
// `offset` is a multiple of 4.
FN uint $load_byte($Material m, uint base, uint offset) { return ($load1(m, base & ~3u, offset) >> (8u * (base & 3u))) & 255u; }
#endif

// The record that lies `later` after the one at `start`.
FN $Quad $record1($Material m, uint start, uint later) { return $quad($load_narrow(m, start + later), 0u, 0u, 0u); }
FN $Quad $record2($Material m, uint start, uint later) { return $record1(m, start, 2u * later); }
FN $Quad $record4($Material m, uint start, uint later) { return $quad($load1(m, start, 4u * later), 0u, 0u, 0u); }
FN $Quad $record8($Material m, uint start, uint later) { return $load2(m, start, 8u * later); }
FN $Quad $record16($Material m, uint start, uint later) { return $load4(m, start, 16u * later); }

FN uint $mip_entry(int mip) { return $MIPS_AT + $MIP_BYTES * uint(mip); }

struct $Place {
  int depth;           // Mips below its tier's first, or $PLAIN_TIER.
  uint index;          // Among its mip's texels.
  uint plain_offsets;  // Where each channel's plain samples start.
};

FN $Place $place($Material m, int mip, int x, int y) {
  $Quad about = $load4(m, $mip_entry(mip), 0u);
  $Place place;
  place.depth = int(about.z);
  place.index = uint(y) * about.x + uint(x);
  place.plain_offsets = about.w;
  return place;
}

// One of a cell's 21 texels, and its centre in eighths of the cell.
struct $Position {
  uint index;
  uint u;
  uint v;
};

FN $Position $position(int depth, int x, int y) {
  int last = int(3u >> depth);
  $Position position;
  position.index = uint(int((0x141000u >> (8 * depth)) & 255u) + (y & last) * (last + 1) + (x & last));
  position.u = uint((2 * (x & last) + 1) << depth);
  position.v = uint((2 * (y & last) + 1) << depth);
  return position;
}

// Each corner's share, of 256.
FN $Quad $shares(int grid, int cell_x, int cell_y, $Position position) {
  uint a = grid == 0 ? 2u * position.u : 8u * uint(cell_x & 1) + position.u;
  uint b = grid == 0 ? 2u * position.v : 8u * uint(cell_y & 1) + position.v;
  return $quad((16u - a) * (16u - b), a * (16u - b), (16u - a) * b, a * b);
}

// Interpolates four bytes. No sum passes 16 bits, so one product serves two of them.
FN uint $mix($Quad corners, $Quad shares) {
  uint even = 0x00800080u + shares.x * (corners.x & 0x00ff00ffu) + shares.y * (corners.y & 0x00ff00ffu) +
              shares.z * (corners.z & 0x00ff00ffu) + shares.w * (corners.w & 0x00ff00ffu);
  uint odd = 0x00800080u + shares.x * ((corners.x >> 8) & 0x00ff00ffu) + shares.y * ((corners.y >> 8) & 0x00ff00ffu) +
             shares.z * ((corners.z >> 8) & 0x00ff00ffu) + shares.w * ((corners.w >> 8) & 0x00ff00ffu);
  return (((even >> 8) & 0x00ff00ffu) | (odd & 0xff00ff00u)) ^ 0x80808080u;
}
