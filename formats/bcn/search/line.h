// Two endpoints, and the texels between them. Every format is made of such lines.

// What a format allows a line.
struct Palette {
  std::array<int, 4> bits{};  // Of an endpoint's channels, with any parity bit.
  int levels = 0;
  int weight_unit = 64;  // A level's place on the line is rounded to a multiple of 1 / this.
  Parity parity = Parity::none;
  bool half = false;  // BC6H's endpoints stand for 16 bits, not 8.
};

using Ends = std::array<std::array<Vec, 4>, 2>;  // [end][channel], as codes.

struct Line {
  Ends ends;
  std::array<Ints, 4> indices;  // For each row, four bits a texel.
  Vec error;
};

// Where `gain` is above zero.
[[gnu::noinline]] inline void take_line(Line& to, const Line& from, Vec gain) {
  for (int c = 0; c < 4; ++c) {
    for (int end = 0; end < 2; ++end) to.ends[end][c] = gain > 0 ? from.ends[end][c] : to.ends[end][c];
    to.indices[c] = gain > 0 ? from.indices[c] : to.indices[c];
  }
  to.error = gain > 0 ? from.error : to.error;
}

inline void read_lane(const Line& line, int lane, Segment& segment) {
  segment.indices = 0;
  for (int c = 0; c < 4; ++c) {
    for (int end = 0; end < 2; ++end) segment.ends[end][c] = static_cast<uint16_t>(line.ends[end][c][lane]);
    segment.indices |= static_cast<uint64_t>(line.indices[c][lane]) << 16 * c;
  }
}

// The values that one channel of an endpoint can take.
struct Codes {
  void set(const Palette& palette, int bits) {
    const auto count = static_cast<float>(1 << bits);
    half = palette.half;
    top = count - 1;
    step = palette.parity == Parity::none ? 1 : 2;
    // The 8-bit formats widen a code by repeating its top bits.
    stretch = half ? 65536 / count : 256 / count * (1 + 1 / count);
    per_step = (half ? count / 65536 : top / 255) / step;
  }

  [[nodiscard]] Vec value(Vec code) const {
    if (!half) return whole(code * stretch);
    const Vec inner = code > 0 ? whole((code + 0.5F) * stretch) : Vec{};
    return code < top ? inner : all(65535);
  }

  // The code of that parity nearest to `wanted`, after a shift by some steps.
  [[nodiscard]] Vec nearest(Vec wanted, float parity, float shift) const {
    const float offset = 0.5F + shift - (half ? 0.5F : parity * 0.5F);
    return whole(up_to(wanted * per_step + offset, step > 1 ? (top - 1) / 2 : top)) * step + parity;
  }

  float top, step, stretch, per_step;
  bool half;
};
