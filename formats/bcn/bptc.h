// The tables of BC6H and BC7, from the Khronos Data Format Specification, where the two are called BPTC.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace weft::bcn {

// Whether endpoints end in a bit that all their channels share.
enum class Parity : uint8_t {
  none,
  each,
  shared,  // By both endpoints too.
  one,     // As `each`, but the encoder holds it at 1.
};

struct Bc7Mode {
  int subsets;
  int partition_bits;
  int rotation_bits;
  int selector_bits;
  int color_bits;  // These two count the parity bit.
  int alpha_bits;
  Parity parity;
  int index_bits;
  int second_index_bits;
};

inline constexpr std::array<Bc7Mode, 8> kBc7Modes{{{3, 4, 0, 0, 5, 0, Parity::each, 3, 0},
                                                   {2, 6, 0, 0, 7, 0, Parity::shared, 3, 0},
                                                   {3, 6, 0, 0, 5, 0, Parity::none, 2, 0},
                                                   {2, 6, 0, 0, 8, 0, Parity::each, 2, 0},
                                                   {1, 0, 2, 1, 5, 6, Parity::none, 2, 3},
                                                   {1, 0, 2, 0, 7, 8, Parity::none, 2, 2},
                                                   {1, 0, 0, 0, 8, 8, Parity::each, 4, 0},
                                                   {2, 6, 0, 0, 6, 6, Parity::each, 2, 0}}};

[[nodiscard]] constexpr int hex_digit(char c) { return c - (c > '9' ? 'a' - 10 : '0'); }

struct Bc6hMode {
  int number;
  int subsets;
  int bits;
  std::array<int, 3> delta_bits;  // Equal to `bits` where endpoints are stored whole.
  // The endpoints' bits in the block's order. "G2:03" is bits 0 to 3 of green in endpoint 2.
  std::string_view layout;

  [[nodiscard]] constexpr int number_bits() const { return number < 2 ? 2 : 5; }
  [[nodiscard]] constexpr int index_bits() const { return subsets == 1 ? 4 : 3; }

  // Calls visit(endpoint, channel, lowest bit, bits) in the block's order.
  template <class Visit>
  constexpr void for_each_field(Visit visit) const {
    const auto digit = [&](size_t at) { return hex_digit(layout[at]); };
    for (size_t at = 0; at < layout.size(); at += 6) {
      const int channel = layout[at] == 'R' ? 0 : layout[at] == 'G' ? 1 : 2;
      const int first = digit(at + 3);
      const int last = digit(at + 4);
      if (first <= last) visit(digit(at + 1), channel, first, last - first + 1);
      for (int bit = first; first > last && bit >= last; --bit) visit(digit(at + 1), channel, bit, 1);
    }
  }
};

// Modes of one precision are neighbours.
extern const std::array<Bc6hMode, 14> kBc6hModes;

// For each partition in two, a bit for each texel of the second subset.
inline constexpr std::array<uint16_t, 64> kTwoSubsets{
    0xcccc, 0x8888, 0xeeee, 0xecc8, 0xc880, 0xfeec, 0xfec8, 0xec80, 0xc800, 0xffec, 0xfe80, 0xe800, 0xffe8,
    0xff00, 0xfff0, 0xf000, 0xf710, 0x008e, 0x7100, 0x08ce, 0x008c, 0x7310, 0x3100, 0x8cce, 0x088c, 0x3110,
    0x6666, 0x366c, 0x17e8, 0x0ff0, 0x718e, 0x399c, 0xaaaa, 0xf0f0, 0x5a5a, 0x33cc, 0x3c3c, 0x55aa, 0x9696,
    0xa55a, 0x73ce, 0x13c8, 0x324c, 0x3bdc, 0x6996, 0xc33c, 0x9966, 0x0660, 0x0272, 0x04e4, 0x4e40, 0x2720,
    0xc936, 0x936c, 0x39c6, 0x639c, 0x9336, 0x9cc6, 0x817e, 0xe718, 0xccf0, 0x0fcc, 0x7744, 0xee22};

// Two bits for each texel, from the lowest up, that give its subset.
[[nodiscard]] uint32_t subset_map(int subsets, int partition);
// The texel of each subset whose index is stored without its top bit. 0 past the last subset.
[[nodiscard]] std::array<int, 3> anchor_texels(int subsets, int partition);

}  // namespace weft::bcn
