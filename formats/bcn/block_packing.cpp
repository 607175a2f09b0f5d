#include "formats/bcn/block_packing.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "formats/bcn/bptc.h"

namespace weft::bcn {
namespace {

// Four bits a texel become `bits`.
uint64_t narrowed(uint64_t indices, int bits) {
  indices = (indices & 0x0F0F0F0F0F0F0F0F) | (indices >> 4 & 0x0F0F0F0F0F0F0F0F) << bits;
  indices = (indices & 0x00FF00FF00FF00FF) | (indices >> 8 & 0x00FF00FF00FF00FF) << 2 * bits;
  indices = (indices & 0x0000FFFF0000FFFF) | (indices >> 16 & 0x0000FFFF0000FFFF) << 4 * bits;
  return (indices & 0xFFFFFFFF) | indices >> 32 << 8 * bits;
}

class BitWriter {
 public:
  // `value` has no more than `bits` bits.
  void put(uint64_t value, int bits) {
    words_[used_ / 64] |= value << used_ % 64;
    if (used_ < 64 && used_ + bits > 64) words_[1] |= value >> (64 - used_);
    used_ += bits;
  }

  void put_indices(uint64_t indices, int bits, const std::array<int, 3>& anchors) {
    uint64_t packed = narrowed(indices, bits);
    int length = kBlockTexels * bits;
    // From the highest anchor down, so that each still has its place.
    const auto [low, high] = std::minmax(anchors[1], anchors[2]);
    for (const int anchor : {high, low, 0}) {
      const uint64_t below = (uint64_t{1} << (bits * anchor + bits - 1)) - 1;
      packed = (packed & below) | (packed >> 1 & ~below);
      --length;
      if (anchor == 0) break;
    }
    put(packed, length);
  }

  [[nodiscard]] Block block() const { return std::bit_cast<Block>(words_); }

 private:
  std::array<uint64_t, 2> words_{};
  int used_ = 0;
};

// Each index becomes its digit in `codes`, counted from the right.
uint64_t coded_indices(uint64_t indices, uint32_t codes, int bits) {
  uint64_t packed = 0;
  for (int texel = 0; texel < kBlockTexels; ++texel, indices >>= 4)
    packed |= uint64_t{codes >> 4 * (indices & 7) & 7} << texel * bits;
  return packed;
}

// An anchor's top bit is not stored, so a segment in which it is set turns round.
void clear_anchor_bit(Segment& segment, int bits, int anchor, uint32_t subsets, uint32_t subset) {
  if ((segment.indices >> (4 * anchor + bits - 1) & 1) == 0) return;
  std::swap(segment.ends[0], segment.ends[1]);
  uint64_t members = 0;
  for (int texel = 0; texel < kBlockTexels; ++texel)
    members |= uint64_t{(subsets >> 2 * texel & 3) == subset} << 4 * texel;
  segment.indices ^= members * ((1 << bits) - 1);
}

// Gives all subsets' indices together.
uint64_t settle_subsets(BlockChoice& choice, int subsets, int bits, const std::array<int, 3>& anchors) {
  const uint32_t map = subset_map(subsets, choice.variant);
  uint64_t indices = 0;
  for (int s = 0; s < subsets; ++s) {
    clear_anchor_bit(choice.segments[s], bits, anchors[s], map, s);
    indices |= choice.segments[s].indices;
  }
  return indices;
}

void put_rotated(BitWriter& out, const Bc7Mode& mode, BlockChoice& choice) {
  const int selector = choice.variant / 4;
  Segment& first = choice.segments[selector];
  Segment& second = choice.segments[1 - selector];
  clear_anchor_bit(first, mode.index_bits, 0, 0, 0);
  clear_anchor_bit(second, mode.second_index_bits, 0, 0, 0);
  out.put(choice.variant, mode.rotation_bits + mode.selector_bits);
  for (int c = 0; c < 3; ++c) {
    for (const auto& end : choice.segments[0].ends) out.put(end[c], mode.color_bits);
  }
  for (const auto& end : choice.segments[1].ends) out.put(end[0], mode.alpha_bits);
  out.put_indices(first.indices, mode.index_bits, {});
  out.put_indices(second.indices, mode.second_index_bits, {});
}

void put_partitioned(BitWriter& out, const Bc7Mode& mode, BlockChoice& choice) {
  const std::array<int, 3> anchors = anchor_texels(mode.subsets, choice.variant);
  const uint64_t indices = settle_subsets(choice, mode.subsets, mode.index_bits, anchors);
  const int parity_bits = mode.parity == Parity::none ? 0 : 1;
  out.put(choice.variant, mode.partition_bits);
  for (int c = 0; c < (mode.alpha_bits > 0 ? 4 : 3); ++c) {
    for (int s = 0; s < mode.subsets; ++s) {
      for (const auto& end : choice.segments[s].ends)
        out.put(end[c] >> parity_bits, mode.color_bits - parity_bits);
    }
  }
  for (int s = 0; s < mode.subsets * parity_bits; ++s) {
    out.put(choice.segments[s].ends[0][0] & 1, 1);
    if (mode.parity == Parity::each) out.put(choice.segments[s].ends[1][0] & 1, 1);
  }
  out.put_indices(indices, mode.index_bits, anchors);
}

}  // namespace

uint64_t pack_bc1(const Segment& segment, int levels) {
  const auto color = [](const std::array<uint16_t, 4>& end) -> uint64_t {
    return end[0] << 11 | end[1] << 5 | end[2];
  };
  uint64_t first = color(segment.ends[0]);
  uint64_t second = color(segment.ends[1]);
  // The endpoints' order tells the two modes apart.
  const bool turned = levels == 4 ? first < second : first > second;
  if (turned) std::swap(first, second);
  uint32_t codes = turned ? 0x3021 : 0x3120;
  if (levels == 4) codes = first == second ? 0 : turned ? 0x0231 : 0x1320;
  return first | second << 16 | coded_indices(segment.indices, codes, 2) << 32;
}

uint64_t pack_bc4(const Segment& segment, int levels) {
  uint64_t first = segment.ends[0][0];
  uint64_t second = segment.ends[1][0];
  const bool turned = levels == 8 ? first < second : first > second;
  if (turned) std::swap(first, second);
  uint32_t codes = turned ? 0x76023451 : 0x76154320;
  if (levels == 8) codes = first == second ? 0 : turned ? 0x02345671 : 0x17654320;
  return first | second << 8 | coded_indices(segment.indices, codes, 3) << 16;
}

Block pack_bc6h(BlockChoice& choice) {
  const Bc6hMode& mode = kBc6hModes[choice.mode];
  const std::array<int, 3> anchors = anchor_texels(mode.subsets, choice.variant);
  const uint64_t indices = settle_subsets(choice, mode.subsets, mode.index_bits(), anchors);
  const std::array<uint16_t, 4> base = choice.segments[0].ends[0];
  const bool whole = mode.delta_bits[0] == mode.bits;
  BitWriter out;
  out.put(mode.number, mode.number_bits());
  mode.for_each_field([&](int end, int c, int bit, int bits) {
    const uint32_t value = choice.segments[end / 2].ends[end % 2][c];
    out.put((end == 0 || whole ? value : value - base[c]) >> bit & ((1U << bits) - 1), bits);
  });
  if (mode.subsets == 2) out.put(choice.variant, 5);
  out.put_indices(indices, mode.index_bits(), anchors);
  return out.block();
}

Block pack_bc7(BlockChoice& choice) {
  const Bc7Mode& mode = kBc7Modes[choice.mode];
  BitWriter out;
  out.put(1U << choice.mode, choice.mode + 1);
  if (mode.rotation_bits > 0) {
    put_rotated(out, mode, choice);
  } else {
    put_partitioned(out, mode, choice);
  }
  return out.block();
}

}  // namespace weft::bcn
