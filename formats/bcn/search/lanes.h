// Vectors with a block in each lane. The headers of this folder are included once for each instruction
// set, inside a namespace that defines kLanes, so they have no guards and include nothing.
//
// Lanes never mix, and the arithmetic is IEEE's four operations, so the width changes no result.
// Functions with several callers are not inlined, because an engine links three copies of all this.

using Vec = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Words = uint32_t __attribute__((vector_size(4 * kLanes)));
using Shorts = uint16_t __attribute__((vector_size(2 * kLanes)));

// A value for each of a block's texels.
using Samples = std::array<Vec, kBlockTexels>;
using Channels = std::array<Samples, 4>;

// More than any block's error.
constexpr float kNever = 1e30F;

inline Vec all(float value) { return value - Vec{}; }
inline Vec least(Vec a, Vec b) { return a < b ? a : b; }
inline Vec most(Vec a, Vec b) { return a > b ? a : b; }
// A mask's lanes are all ones or all zeros.
inline Vec choose(Ints mask, Vec set, Vec clear) { return mask < 0 ? set : clear; }
inline Vec only(Ints mask, Vec value) { return reinterpret_cast<Vec>(mask & reinterpret_cast<Ints>(value)); }
// Processors disagree on converting a number that is out of range, so this comes before conversions.
inline Vec up_to(Vec value, float top) { return least(most(value, Vec{}), all(top)); }
inline Ints to_ints(Vec value) { return __builtin_convertvector(value, Ints); }
inline Vec to_floats(Ints value) { return __builtin_convertvector(value, Vec); }
// Rounds towards zero.
inline Vec whole(Vec value) { return to_floats(to_ints(value)); }

// Whether some lane is above zero. It may only skip work whose result every lane would discard.
inline bool any(Vec value) {
  const Ints above = value > 0;
  std::array<uint64_t, kLanes / 2> pairs;
  std::memcpy(pairs.data(), &above, sizeof above);
  uint64_t found = 0;
  WEFT_UNROLL for (const uint64_t pair : pairs) found |= pair;
  return found != 0;
}

inline void fill(Samples& values, float value) {
  for (Vec& texel : values) texel = all(value);
}

inline void load(const BlockBatch& batch, int channel, int first_block, Samples& values) {
  for (int i = 0; i < kBlockTexels; ++i) {
    Shorts samples;
    std::memcpy(&samples, &batch.samples[channel][i][first_block], sizeof samples);
    values[i] = to_floats(__builtin_convertvector(samples, Ints));
  }
}
