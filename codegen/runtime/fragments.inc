// A *block* is 16 of a texel's values: four words. Two or four lanes share a texel, and each owns
// $OWN_WORDS of every block, for $ROWS texels. The weights' order makes a product leave in each lane
// the very words that it owns, so one layer feeds the next in place.
#if WEFT_MATRIX_UNIT == WEFT_UNIT_SM75 || WEFT_MATRIX_UNIT == WEFT_UNIT_SM80
#define $BLOCK_LAYOUT 2
#define $ROWS (WEFT_MATRIX_UNIT == WEFT_UNIT_SM80 ? 2 : 1)
#define $CELLS (8 * $ROWS)
#define $OWN_WORDS 1
FN int $first_word() { return weft_gpu::lane() % 4; }
FN int $own_cell(int row) { return weft_gpu::lane() / 4 + 8 * row; }
#else
#define $BLOCK_LAYOUT (WEFT_MATRIX_UNIT == WEFT_UNIT_GFX11 ? 4 : WEFT_MATRIX_UNIT == WEFT_UNIT_GFX12 ? 5 : 3)
#define $ROWS 1
#define $CELLS 16
#define $OWN_WORDS ($BLOCK_LAYOUT == 3 ? 1 : 2)
FN int $first_word() { return weft_gpu::lane() / 16 * $OWN_WORDS; }
FN int $own_cell(int) { return weft_gpu::lane() % 16; }
#endif

struct $Share {
  uint words[$ROWS * $OWN_WORDS];
};

struct $Corners {
  $Quad words[$ROWS * $OWN_WORDS];
};

struct $BlockSums {
  int of[$ROWS * $OWN_WORDS * 4];
};

struct $Operand {
  int words[WEFT_MATRIX_UNIT == WEFT_UNIT_GFX11 ? 4 : $ROWS * $OWN_WORDS];
};

// The cells that this lane works on, and where their texels go.
struct $Cells {
  $Rectangle area;
  int depth;
  int outputs;
  int x[$ROWS];
  int y[$ROWS];
  bool repeated[$ROWS];  // Past the last cell, lanes repeat it and store nothing.
  unsigned short* out;
  unsigned long long row_stride;
};

FN uint $pick(int index, uint x, uint y, uint z, uint w) { return index < 2 ? (index == 0 ? x : y) : (index == 2 ? z : w); }

// Stops a compiler from hoisting every layer's weights out of a loop and into more registers than exist.
FN const unsigned char* $reloaded(const unsigned char* weights) {
  int zero = 0;
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+r"(zero));
#elif defined(__HIP_DEVICE_COMPILE__)
  asm volatile("" : "+s"(zero));
#endif
  return weights + zero;
}

// The same for what is unpacked from a word.
FN uint $reloaded(uint word) {
#if defined(__CUDA_ARCH__)
  asm volatile("" : "+r"(word));
#elif defined(__HIP_DEVICE_COMPILE__)
  asm volatile("" : "+v"(word));
#endif
  return word;
}

#if $IS_TILED
// A record's bytes in four planes, with 0 for those that it lacks.
FN uint $group_bytes($Material m, $Record record, uint group) {
  uint bytes = 0u;
  UNROLL for (uint b = 0u; b < 4u; ++b) {
    if (4u * group + b < record.planes) bytes |= $load_byte(m, record.start + 64u * group, 16u * b) << 8u * b;
  }
  return bytes;
}

FN uint $wave_largest(uint value) {
  UNROLL for (int other = 1; other < weft_gpu::kWaveSize; other *= 2) value = $larger(value, uint(weft_gpu::shuffle_xor(int(value), other)));
#ifdef __HIP_DEVICE_COMPILE__
  // The compiler then knows that all lanes agree, and branches on a scalar.
  value = uint(__builtin_amdgcn_readfirstlane(int(value)));
#endif
  return value;
}
#endif

FN $Operand $operand(const $Share& share) {
  $Operand operand;
#if WEFT_MATRIX_UNIT == WEFT_UNIT_GFX11
  // This unit wants the whole block in both halves of the wave.
  bool upper = weft_gpu::lane() >= 16;
  UNROLL for (int i = 0; i < 2; ++i) {
    int own = int(share.words[i]);
    int other = weft_gpu::shuffle_xor(own, 16);
    operand.words[i] = upper ? other : own;
    operand.words[2 + i] = upper ? own : other;
  }
#else
  UNROLL for (int i = 0; i < $ROWS * $OWN_WORDS; ++i) operand.words[i] = int(share.words[i]);
#endif
  return operand;
}

FN $Operand $interpolate(const $Corners& corners, int grid, const $Cells& cells, $Position position) {
  $Share share;
  UNROLL for (int i = 0; i < $ROWS * $OWN_WORDS; ++i) {
    share.words[i] = $mix(corners.words[i], $shares(grid, cells.x[i / $OWN_WORDS], cells.y[i / $OWN_WORDS], position));
  }
  return $operand(share);
}

// Each four rows' biases, or rescales, lie `stride` bytes after the last four's.
FN $Quad $own_scalars(const unsigned char* first, int stride, int i) {
  return $load_quad(first + ($first_word() + i % $OWN_WORDS) * stride);
}

FN $BlockSums $block_biases(const unsigned char* biases, int stride) {
  $BlockSums sums;
  UNROLL for (int i = 0; i < $ROWS * $OWN_WORDS; ++i) {
    $Quad four = $own_scalars(biases, stride, i);
    sums.of[4 * i] = int(four.x);
    sums.of[4 * i + 1] = int(four.y);
    sums.of[4 * i + 2] = int(four.z);
    sums.of[4 * i + 3] = int(four.w);
  }
  return sums;
}

FN $Operand $activate_block(const $BlockSums& sums, const unsigned char* rescales, int stride, int to_roundings) {
  $Share share;
  UNROLL for (int i = 0; i < $ROWS * $OWN_WORDS; ++i) {
    $Sums four = {sums.of[4 * i], sums.of[4 * i + 1], sums.of[4 * i + 2], sums.of[4 * i + 3]};
    share.words[i] = $activate(four, $own_scalars(rescales, stride, i), $own_scalars(rescales + to_roundings, stride, i));
    $FINISH(share.words[i])
  }
  return $operand(share);
}

#if $BLOCK_LAYOUT == 2
// Texels are the rows of A. The instruction makes eight units, so a block takes two.
template <int kBlocks>
FN void $multiply_halves($BlockSums& sums, const unsigned char* weights, const int (&a)[kBlocks * $ROWS]) {
  int both[kBlocks][2];
  UNROLL for (int k = 0; k < kBlocks; ++k) weft_gpu::load_words(both[k], weights + 256 * k + 8 * weft_gpu::lane());
  UNROLL for (int h = 0; h < 2; ++h) {
    int b[kBlocks];
    int c[2 * $ROWS];
    UNROLL for (int k = 0; k < kBlocks; ++k) b[k] = both[k][h];
    UNROLL for (int i = 0; i < 2 * $ROWS; ++i) c[i] = sums.of[i / 2 * 4 + 2 * h + i % 2];
    weft_gpu::mma_i8(c, a, b);
    UNROLL for (int i = 0; i < 2 * $ROWS; ++i) sums.of[i / 2 * 4 + 2 * h + i % 2] = c[i];
  }
}
#endif

FN void $multiply($BlockSums& sums, const unsigned char* weights, const $Operand& block) {
#if $BLOCK_LAYOUT == 2
  $multiply_halves<1>(sums, weights, block.words);
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_GFX942
  int a[2] = {weft_gpu::load_word(weights + 4 * weft_gpu::lane()), 0};
  int b[2] = {block.words[0], 0};
  weft_gpu::mma_i8(sums.of, a, b);
#else
  // Texels are the columns of B.
  int a[weft_gpu::MmaI8::kA];
  weft_gpu::load_words(a, weights + sizeof(a) * weft_gpu::lane() % 256);
  weft_gpu::mma_i8(sums.of, a, block.words);
#endif
}

FN void $multiply($BlockSums& sums, const unsigned char* weights, const $Operand& first, const $Operand& second) {
#if WEFT_MATRIX_UNIT == WEFT_UNIT_SM80
  int a[4] = {first.words[0], first.words[1], second.words[0], second.words[1]};
  $multiply_halves<2>(sums, weights, a);
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_GFX942
  const unsigned char* own = weights + 4 * weft_gpu::lane();
  int a[2] = {weft_gpu::load_word(own), weft_gpu::load_word(own + 256)};
  int b[2] = {first.words[0], second.words[0]};
  weft_gpu::mma_i8(sums.of, a, b);
#else
  $multiply(sums, weights, first);
  $multiply(sums, weights + 256, second);
#endif
}

// Where a file's channel comes among those that this code decodes.
FN uint $kept_index(uint channel) {
  if ($KEPT_CHANNELS == ~0u) return channel;
  uint bits = $KEPT_CHANNELS & ((1u << channel) - 1u);
  bits -= (bits >> 1) & 0x55555555u;
  bits = (bits & 0x33333333u) + ((bits >> 2) & 0x33333333u);
  return (((bits + (bits >> 4)) & 0x0f0f0f0fu) * 0x01010101u) >> 24;
}

FN void $store_block($Material m, const $Cells& cells, int p, int first_output, const $BlockSums& sums,
                     const unsigned char* rescales, int to_roundings) {
  int shift = 2 - cells.depth;
  UNROLL for (int i = 0; i < $ROWS * $OWN_WORDS; ++i) {
    int row = i / $OWN_WORDS;
    int x = (cells.x[row] << shift) + (p & (3 >> cells.depth)) - cells.area.x;
    int y = (cells.y[row] << shift) + (p >> shift) - cells.area.y;
    bool inside = !cells.repeated[row] && uint(x) < uint(cells.area.width) && uint(y) < uint(cells.area.height);
    int output = first_output + 4 * ($first_word() + i % $OWN_WORDS);
    $Quad four = $own_scalars(rescales, 16, i);
    $Quad roundings = $own_scalars(rescales + to_roundings, 16, i);
    $Quad low = $load4(m, 8u * uint(output), $OUTPUTS_AT);
    $Quad high = $load4(m, 8u * uint(output), $OUTPUTS_AT + 16u);
    if (!inside) continue;
    unsigned short* texel = cells.out + uint(y) * cells.row_stride + uint(x * $channel_count(m));
    UNROLL for (int j = 0; j < 4; ++j) {
      uint channel = $pick(j, low.x, low.z, high.x, high.z);
      uint range = $pick(j, low.y, low.w, high.y, high.w);
      int code = $rescale(sums.of[4 * i + j], $pick(j, four.x, four.y, four.z, four.w),
                          $pick(j, roundings.x, roundings.y, roundings.z, roundings.w));
      if (output + j < cells.outputs && (($KEPT_CHANNELS >> (channel & 31u)) & 1u) != 0u)
        texel[$kept_index(channel)] = CODE($clamp(code, int(range & 65535u), int(range >> 16)));
    }
  }
}
