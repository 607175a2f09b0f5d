// Vectors with a block in each lane. The headers of this folder are included once for each instruction
// set, inside a namespace that defines kLanes, so they have no guards and include nothing.
//
// Lanes never mix, and the arithmetic is IEEE's four operations, so the width changes no result.
// Functions with several callers are not inlined, because an engine links three copies of all this.

using Vec = float __attribute__((vector_size(4 * kLanes)));
using Ints = int32_t __attribute__((vector_size(4 * kLanes)));
using Shorts = uint16_t __attribute__((vector_size(2 * kLanes)));

// A value for each of a block's texels.
using Samples = std::array<Vec, kBlockTexels>;
using Channels = std::array<Samples, 4>;

// More than any block's error.
constexpr float kNever = 1e30F;

inline Vec all(float value) { return value - Vec{}; }
inline Vec least(Vec a, Vec b) { return a < b ? a : b; }
inline Vec most(Vec a, Vec b) { return a > b ? a : b; }
// Processors disagree on converting a number that is out of range, so this comes before conversions.
inline Vec up_to(Vec value, float top) { return least(most(value, Vec{}), all(top)); }
inline Ints to_ints(Vec value) { return __builtin_convertvector(value, Ints); }
inline Vec to_floats(Ints value) { return __builtin_convertvector(value, Vec); }
// Rounds towards zero.
inline Vec whole(Vec value) { return to_floats(to_ints(value)); }

// Whether some lane is above zero. It may only skip work whose result every lane would discard.
inline bool any(Vec value) {
  bool found = false;
  for (int lane = 0; lane < kLanes; ++lane) found |= value[lane] > 0;
  return found;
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
