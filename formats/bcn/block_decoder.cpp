#include "formats/bcn/block_decoder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "formats/bcn/bptc.h"

namespace weft::bcn {
namespace {

using Endpoints = std::array<std::array<int, 4>, 6>;

template <class T>
T load(const uint8_t* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

class BitReader {
 public:
  explicit BitReader(const uint8_t* block) : low_(load<uint64_t>(block)), high_(load<uint64_t>(block + 8)) {}

  int take(int bits) {
    if (bits == 0) return 0;
    const auto value = static_cast<int>(low_ & ((1U << bits) - 1));
    low_ = low_ >> bits | high_ << (64 - bits);
    high_ >>= bits;
    return value;
  }

  // Each texel's place between its endpoints, from 0 to 64.
  std::array<int, 16> take_weights(int bits, const std::array<int, 3>& anchors) {
    std::array<int, 16> table{};
    const int top = (1 << bits) - 1;
    for (int index = 0; index <= top; ++index) table[index] = (64 * index + top / 2) / top;
    std::array<int, 16> weights{};
    for (int i = 0; i < 16; ++i)
      weights[i] = table[take(bits - (i == 0 || i == anchors[1] || i == anchors[2] ? 1 : 0))];
    return weights;
  }

 private:
  uint64_t low_;
  uint64_t high_;
};

int widened(int code, int bits) { return code << (8 - bits) | code >> (2 * bits - 8); }
int between(int first, int second, int share, int whole) {
  return (first * (whole - share) + second * share + whole / 2) / whole;
}
int weighted(int first, int second, int weight) {
  return (first * (64 - weight) + second * weight + 32) >> 6;
}
int sign_extended(int value, int bits) { return (value ^ 1 << (bits - 1)) - (1 << (bits - 1)); }

void decode_colors(const uint8_t* block, bool has_second_mode, BlockTexels& texels) {
  const std::array<int, 2> ends{load<uint16_t>(block), load<uint16_t>(block + 2)};
  const int steps = has_second_mode && ends[0] <= ends[1] ? 2 : 3;
  std::array<std::array<uint16_t, 4>, 4> palette{};
  for (int index = 0; index <= steps; ++index) {
    const int share = index < 2 ? index * steps : index - 1;
    const auto channel = [&](int shift, int bits) {
      const auto value = [&](int end) { return widened(end >> shift & ((1 << bits) - 1), bits); };
      return static_cast<uint16_t>(between(value(ends[0]), value(ends[1]), share, steps));
    };
    palette[index] = {channel(11, 5), channel(5, 6), channel(0, 5), 255};
  }
  for (int i = 0; i < 16; ++i) texels[i] = palette[load<uint32_t>(block + 4) >> 2 * i & 3];
}

void decode_channel(const uint8_t* block, bool is_signed, int channel, BlockTexels& texels) {
  std::array<int, 2> ends{block[0], block[1]};
  if (is_signed) ends = {sign_extended(ends[0], 8), sign_extended(ends[1], 8)};
  const int steps = ends[0] > ends[1] ? 7 : 5;
  for (int& end : ends) end = is_signed ? between(0, 255, std::max(end, -127) + 127, 254) : end;
  std::array<int, 8> palette{ends[0], ends[1], 0, 0, 0, 0, 0, 255};
  for (int share = 1; share < steps; ++share) palette[share + 1] = between(ends[0], ends[1], share, steps);
  for (int i = 0; i < 16; ++i)
    texels[i][channel] = static_cast<uint16_t>(palette[load<uint64_t>(block) >> (16 + 3 * i) & 7]);
}

Endpoints read_bc7_endpoints(BitReader& in, const Bc7Mode& mode) {
  const int parity_bits = mode.parity == Parity::none ? 0 : 1;
  const std::array<int, 4> bits{mode.color_bits, mode.color_bits, mode.color_bits, mode.alpha_bits};
  Endpoints ends{};
  for (int c = 0; c < 4 && bits[c] > 0; ++c) {
    for (int e = 0; e < 2 * mode.subsets; ++e) ends[e][c] = in.take(bits[c] - parity_bits) << parity_bits;
  }
  for (int e = 0, parity = 0; e < 2 * mode.subsets; ++e) {
    if (mode.parity != Parity::shared || e % 2 == 0) parity = in.take(parity_bits);
    for (int c = 0; c < 4; ++c) ends[e][c] = bits[c] > 0 ? widened(ends[e][c] | parity, bits[c]) : 255;
  }
  return ends;
}

BlockTexels decode_bc7(const uint8_t* block) {
  BlockTexels texels{};
  if (block[0] == 0) return texels;
  const int number = std::countr_zero(block[0]);
  const Bc7Mode& mode = kBc7Modes[number];
  BitReader in(block);
  in.take(number + 1);
  const int partition = in.take(mode.partition_bits);
  const int rotation = in.take(mode.rotation_bits);
  const int selector = in.take(mode.selector_bits);
  const Endpoints ends = read_bc7_endpoints(in, mode);
  std::array<int, 16> color = in.take_weights(mode.index_bits, anchor_texels(mode.subsets, partition));
  std::array<int, 16> alpha =
      mode.second_index_bits > 0 ? in.take_weights(mode.second_index_bits, {}) : color;
  if (selector != 0) std::swap(color, alpha);
  const uint32_t subsets = subset_map(mode.subsets, partition);
  for (int i = 0; i < 16; ++i) {
    const uint32_t e = 2 * (subsets >> 2 * i & 3);
    for (int c = 0; c < 4; ++c)
      texels[i][c] = static_cast<uint16_t>(weighted(ends[e][c], ends[e + 1][c], c < 3 ? color[i] : alpha[i]));
    if (rotation > 0) std::swap(texels[i][3], texels[i][rotation - 1]);
  }
  return texels;
}

int widened_for_half(int code, int bits, bool is_signed) {
  if (is_signed) code = sign_extended(code, bits);
  if (bits == 16 || code == 0) return code;
  const int width = is_signed ? 15 : 16;
  const int size = std::abs(code);
  const int wide = size >= (1 << (bits + width - 16)) - 1 ? (1 << width) - 1 : (2 * size + 1) << (15 - bits);
  return code < 0 ? -wide : wide;
}

BlockTexels decode_bc6h(const uint8_t* block, bool is_signed) {
  constexpr uint16_t kOne = 0x3C00;
  BlockTexels texels;
  texels.fill({0, 0, 0, kOne});
  const auto mode = std::find_if(kBc6hModes.begin(), kBc6hModes.end(), [&](const auto& m) {
    return (block[0] & ((1 << m.number_bits()) - 1)) == m.number;
  });
  if (mode == kBc6hModes.end()) return texels;
  BitReader in(block);
  in.take(mode->number_bits());
  Endpoints ends{};
  mode->for_each_field([&](int e, int c, int bit, int bits) { ends[e][c] |= in.take(bits) << bit; });
  for (int c = 0; c < 3; ++c) {
    for (int e = 2 * mode->subsets - 1; e >= 0; --e) {
      if (e > 0 && mode->delta_bits[c] != mode->bits)
        ends[e][c] = (ends[0][c] + sign_extended(ends[e][c], mode->delta_bits[c])) & ((1 << mode->bits) - 1);
      ends[e][c] = widened_for_half(ends[e][c], mode->bits, is_signed);
    }
  }
  const int partition = in.take(mode->subsets == 2 ? 5 : 0);
  const std::array<int, 16> weights =
      in.take_weights(mode->index_bits(), anchor_texels(mode->subsets, partition));
  const uint32_t subsets = subset_map(mode->subsets, partition);
  for (int i = 0; i < 16; ++i) {
    const uint32_t e = 2 * (subsets >> 2 * i & 3);
    for (int c = 0; c < 3; ++c) {
      const int value = weighted(ends[e][c], ends[e + 1][c], weights[i]);
      const int size = std::abs(value) * 31 >> (is_signed ? 5 : 6);
      texels[i][c] = static_cast<uint16_t>(value < 0 && size > 0 ? 0x8000 | size : size);
    }
  }
  return texels;
}

}  // namespace

BlockTexels decode_block(uint32_t format, bool is_signed, const uint8_t* block) {
  if (format == 7) return decode_bc7(block);
  if (format == 6) return decode_bc6h(block, is_signed);
  BlockTexels texels;
  texels.fill({0, 0, 0, 255});
  if (format <= 3) decode_colors(format == 1 ? block : block + 8, format == 1, texels);
  for (int i = 0; i < 16 && format == 2; ++i)
    texels[i][3] = static_cast<uint16_t>(17 * (load<uint64_t>(block) >> 4 * i & 15));
  if (format >= 3) decode_channel(block, is_signed, format == 3 ? 3 : 0, texels);
  if (format == 5) decode_channel(block + 8, is_signed, 1, texels);
  return texels;
}

}  // namespace weft::bcn
