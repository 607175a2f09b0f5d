// A *block* is 16 of a texel's values: four words. Two or four lanes share a texel, and each owns
// $OWN_WORDS of every block, for $ROWS texels. The weights' order makes a product leave in each lane
// the very words that it owns, so one layer feeds the next in place.
#if $USES_BLOCKS

const int $ROWS = WEFT_MATRIX_UNIT == WEFT_UNIT_SM80 ? 2 : 1;
const int $CELLS = $BLOCK_LAYOUT == 2 ? 8 * $ROWS : 16;
const int $OWN_WORDS = $BLOCK_LAYOUT >= 4 ? 2 : 1;
const int $SHARE_WORDS = $ROWS * $OWN_WORDS;
const int $SHARE_SUMS = 4 * $SHARE_WORDS;
const int $OPERAND_WORDS = WEFT_MATRIX_UNIT == WEFT_UNIT_GFX11 ? 4 : $SHARE_WORDS;

#if $BLOCK_LAYOUT == 2
int $first_word() { return $lane() % 4; }
int $own_cell(int row) { return $lane() / 4 + 8 * row; }
#else
int $first_word() { return $lane() / 16 * $OWN_WORDS; }
int $own_cell(int row) { return $lane() % 16; }
#endif

struct $Share {
  uint words[$SHARE_WORDS];
};

struct $Corners {
  uint4 words[$SHARE_WORDS];
};

struct $BlockSums {
  int of[$SHARE_SUMS];
};

struct $Operand {
  int words[$OPERAND_WORDS];
};

// The cells that this lane works on, and where their texels go.
struct $Cells {
  $Rectangle area;
  int depth;
  int outputs;
  int x[$ROWS];
  int y[$ROWS];
  bool repeated[$ROWS];  // Past the last cell, lanes repeat it and store nothing.
  ushort* out;
  ulong row_stride;
};

uint $pick(int index, uint x, uint y, uint z, uint w) { return index < 2 ? (index == 0 ? x : y) : (index == 2 ? z : w); }

extern void $hide_on_nvidia(inout int word) = "asm volatile(\"\" : \"+r\"({0}))";
extern void $hide_scalar_on_amd(inout int word) = "asm volatile(\"\" : \"+s\"({0}))";
extern void $hide_on_amd(inout int word) = "asm volatile(\"\" : \"+v\"({0}))";
extern int $of_first_lane_on_amd(int value) = "__builtin_amdgcn_readfirstlane({0})";

// Stops a compiler from hoisting every layer's weights out of a loop and into more registers than exist.
const uchar* $reloaded_weights(const uchar* weights) {
  int zero = 0;
#if defined(__CUDA_ARCH__)
  $hide_on_nvidia(zero);
#elif defined(__HIP_DEVICE_COMPILE__)
  $hide_scalar_on_amd(zero);
#endif
  return weights + zero;
}

// The same for what is unpacked from a word.
static uint $reloaded(uint word) {
  int hidden = int(word);
#if defined(__CUDA_ARCH__)
  $hide_on_nvidia(hidden);
#elif defined(__HIP_DEVICE_COMPILE__)
  $hide_on_amd(hidden);
#endif
  return uint(hidden);
}

#if $IS_TILED
// A record's bytes in four planes, with 0 for those that it lacks.
uint $group_bytes($Material m, $Record record, uint group) {
  uint bytes = 0u;
  [[unroll]] for (uint b = 0u; b < 4u; ++b) {
    if (4u * group + b < record.planes) bytes |= $load_byte(m, record.start + 64u * group, 16u * b) << 8u * b;
  }
  return bytes;
}

uint $wave_largest(uint value) {
  [[unroll]] for (int other = 1; other < $WAVE_SIZE; other *= 2) value = max(value, uint($shuffle_xor(int(value), other)));
#if defined(__HIP_DEVICE_COMPILE__)
  // The compiler then knows that all lanes agree, and branches on a scalar.
  value = uint($of_first_lane_on_amd(int(value)));
#endif
  return value;
}
#endif

$Operand $operand(const $Share& share) {
  $Operand operand;
#if WEFT_MATRIX_UNIT == WEFT_UNIT_GFX11
  // This unit wants the whole block in both halves of the wave.
  bool upper = $lane() >= 16;
  [[unroll]] for (int i = 0; i < 2; ++i) {
    int own = int(share.words[i]);
    int other = $shuffle_xor(own, 16);
    operand.words[i] = upper ? other : own;
    operand.words[2 + i] = upper ? own : other;
  }
#else
  [[unroll]] for (int i = 0; i < $SHARE_WORDS; ++i) operand.words[i] = int(share.words[i]);
#endif
  return operand;
}

static $Operand $interpolate(const $Corners& corners, int grid, const $Cells& cells, $Position position) {
  $Share share;
  [[unroll]] for (int i = 0; i < $SHARE_WORDS; ++i) {
    share.words[i] = $mix(corners.words[i], $shares(grid, cells.x[i / $OWN_WORDS], cells.y[i / $OWN_WORDS], position));
  }
  return $operand(share);
}

// Each four rows' biases, or rescales, lie `stride` bytes after the last four's.
uint4 $own_scalars(const uchar* first, int stride, int i) {
  return load4(first + ($first_word() + i % $OWN_WORDS) * stride, 0u);
}

$BlockSums $block_biases(const uchar* biases, int stride) {
  $BlockSums sums;
  [[unroll]] for (int i = 0; i < $SHARE_WORDS; ++i) {
    uint4 four = $own_scalars(biases, stride, i);
    sums.of[4 * i] = int(four.x);
    sums.of[4 * i + 1] = int(four.y);
    sums.of[4 * i + 2] = int(four.z);
    sums.of[4 * i + 3] = int(four.w);
  }
  return sums;
}

$Operand $activate_block(const $BlockSums& sums, const uchar* rescales, int stride, int to_roundings) {
  $Share share;
  [[unroll]] for (int i = 0; i < $SHARE_WORDS; ++i) {
    $Sums four = $Sums(sums.of[4 * i], sums.of[4 * i + 1], sums.of[4 * i + 2], sums.of[4 * i + 3]);
    share.words[i] = $activate(four, $own_scalars(rescales, stride, i), $own_scalars(rescales + to_roundings, stride, i));
    keep(share.words[i]);
  }
  return $operand(share);
}

extern void $load_two(out int words[2], const uchar* at) = "weft_gpu::load_words({0}, {1})";

#if $BLOCK_LAYOUT == 2
// Texels are the rows of A. The instruction makes eight units, so a block takes two: one for each half.
const int $HALF_SUMS = 2 * $ROWS;
extern void $mma_one(inout int c[$HALF_SUMS], int a[$OPERAND_WORDS], int b[1]) = "weft_gpu::mma_i8({0}, {1}, {2})";
extern void $mma_two(inout int c[$HALF_SUMS], int a[4], int b[2]) = "weft_gpu::mma_i8({0}, {1}, {2})";

void $take_half(const $BlockSums& sums, int h, out int c[$HALF_SUMS]) {
  [[unroll]] for (int i = 0; i < $HALF_SUMS; ++i) c[i] = sums.of[i / 2 * 4 + 2 * h + i % 2];
}

void $put_half(inout $BlockSums sums, int h, int c[$HALF_SUMS]) {
  [[unroll]] for (int i = 0; i < $HALF_SUMS; ++i) sums.of[i / 2 * 4 + 2 * h + i % 2] = c[i];
}

void $multiply(inout $BlockSums sums, const uchar* weights, const $Operand& block) {
  int halves[2];
  $load_two(halves, weights + 8 * $lane());
  [[unroll]] for (int h = 0; h < 2; ++h) {
    int b[1] = {halves[h]};
    int c[$HALF_SUMS];
    $take_half(sums, h, c);
    $mma_one(c, block.words, b);
    $put_half(sums, h, c);
  }
}
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_GFX942
// Texels are the columns of B, and the instruction takes two blocks.
extern void $mma_wide(inout int c[$SHARE_SUMS], int a[2], int b[2]) = "weft_gpu::mma_i8({0}, {1}, {2})";

void $multiply(inout $BlockSums sums, const uchar* weights, const $Operand& block) {
  int a[2] = {int(load1(weights + 4 * $lane(), 0u)), 0};
  int b[2] = {block.words[0], 0};
  $mma_wide(sums.of, a, b);
}
#else
// Texels are the columns of B.
extern void $load_operand(out int words[$OPERAND_WORDS], const uchar* at) = "weft_gpu::load_words({0}, {1})";
extern void $mma(inout int c[$SHARE_SUMS], int a[$OPERAND_WORDS], int b[$OPERAND_WORDS]) = "weft_gpu::mma_i8({0}, {1}, {2})";

void $multiply(inout $BlockSums sums, const uchar* weights, const $Operand& block) {
  int a[$OPERAND_WORDS];
  $load_operand(a, weights + ulong(4 * $OPERAND_WORDS) * ulong($lane()) % ulong(256));
  $mma(sums.of, a, block.words);
}
#endif

static void $multiply_two(inout $BlockSums sums, const uchar* weights, const $Operand& first, const $Operand& second) {
#if WEFT_MATRIX_UNIT == WEFT_UNIT_SM80
  int a[4] = {first.words[0], first.words[1], second.words[0], second.words[1]};
  int halves[2][2];
  [[unroll]] for (int k = 0; k < 2; ++k) $load_two(halves[k], weights + 256 * k + 8 * $lane());
  [[unroll]] for (int h = 0; h < 2; ++h) {
    int b[2] = {halves[0][h], halves[1][h]};
    int c[$HALF_SUMS];
    $take_half(sums, h, c);
    $mma_two(c, a, b);
    $put_half(sums, h, c);
  }
#elif WEFT_MATRIX_UNIT == WEFT_UNIT_GFX942
  const uchar* own = weights + 4 * $lane();
  int a[2] = {int(load1(own, 0u)), int(load1(own, 256u))};
  int b[2] = {first.words[0], second.words[0]};
  $mma_wide(sums.of, a, b);
#else
  $multiply(sums, weights, first);
  $multiply(sums, weights + 256, second);
#endif
}

// Where a file's channel comes among those that this code decodes.
uint $kept_index(uint channel) { return $KEPT_CHANNELS == ~0u ? channel : count_bits($KEPT_CHANNELS & ((1u << channel) - 1u)); }

void $store_block($Material m, const $Cells& cells, int p, int first_output, const $BlockSums& sums,
                     const uchar* rescales, int to_roundings) {
  int shift = 2 - cells.depth;
  [[unroll]] for (int i = 0; i < $SHARE_WORDS; ++i) {
    int row = i / $OWN_WORDS;
    int x = (cells.x[row] << shift) + (p & (3 >> cells.depth)) - cells.area.x;
    int y = (cells.y[row] << shift) + (p >> shift) - cells.area.y;
    bool inside = !cells.repeated[row] && uint(x) < uint(cells.area.width) && uint(y) < uint(cells.area.height);
    int output = first_output + 4 * ($first_word() + i % $OWN_WORDS);
    uint4 four = $own_scalars(rescales, 16, i);
    uint4 roundings = $own_scalars(rescales + to_roundings, 16, i);
    uint4 low = $load4(m, 8u * uint(output), $OUTPUTS_AT);
    uint4 high = $load4(m, 8u * uint(output), $OUTPUTS_AT + 16u);
    if (!inside) continue;
    ushort* texel = cells.out + ulong(uint(y)) * cells.row_stride + uint(x * $channel_count(m));
    [[unroll]] for (int j = 0; j < 4; ++j) {
      uint channel = $pick(j, low.x, low.z, high.x, high.z);
      uint range = $pick(j, low.y, low.w, high.y, high.w);
      int code = $rescale(sums.of[4 * i + j], $pick(j, four.x, four.y, four.z, four.w),
                          $pick(j, roundings.x, roundings.y, roundings.z, roundings.w));
      if (output + j < cells.outputs && (($KEPT_CHANNELS >> (channel & 31u)) & 1u) != 0u)
        texel[$kept_index(channel)] = $Code(clamp(code, int(range & 65535u), int(range >> 16)));
    }
  }
}

#endif
