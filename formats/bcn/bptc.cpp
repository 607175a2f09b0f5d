#include "formats/bcn/bptc.h"

namespace weft::bcn {
namespace {

constexpr std::array<uint32_t, 64> kThreeSubsets{
    0xaa685050, 0x6a5a5040, 0x5a5a4200, 0x5450a0a8, 0xa5a50000, 0xa0a05050, 0x5555a0a0, 0x5a5a5050,
    0xaa550000, 0xaa555500, 0xaaaa5500, 0x90909090, 0x94949494, 0xa4a4a4a4, 0xa9a59450, 0x2a0a4250,
    0xa5945040, 0x0a425054, 0xa5a5a500, 0x55a0a0a0, 0xa8a85454, 0x6a6a4040, 0xa4a45000, 0x1a1a0500,
    0x0050a4a4, 0xaaa59090, 0x14696914, 0x69691400, 0xa08585a0, 0xaa821414, 0x50a4a450, 0x6a5a0200,
    0xa9a58000, 0x5090a0a8, 0xa8a09050, 0x24242424, 0x00aa5500, 0x24924924, 0x24499224, 0x50a50a50,
    0x500aa550, 0xaaaa4444, 0x66660000, 0xa5a0a5a0, 0x50a050a0, 0x69286928, 0x44aaaa44, 0x66666600,
    0xaa444444, 0x54a854a8, 0x95809580, 0x96969600, 0xa85454a8, 0x80959580, 0xaa141414, 0x96960000,
    0xaaaa1414, 0xa05050a0, 0xa0a5a5a0, 0x96000000, 0x40804080, 0xa9a8a9a8, 0xaaaaaa44, 0x2a4a5254};

// A hexadecimal digit for each partition.
constexpr std::string_view kSecondOfTwo = "fffffffffffffffff282288f28228822ff6828ff28222ff66268ff22fffff22f";
constexpr std::string_view kSecondOfThree =
    "33ff83ff88666533338f336a588685ff8f356a8ff3f5ffff3f55585a5a8dfc33";
constexpr std::string_view kThirdOfThree = "f883ff38fffffff8f8f3f8f83f6affa8f3faa89a6f8f3668f3ffffffffff3ff8";

}  // namespace

// clang-format off
const std::array<Bc6hMode, 14> kBc6hModes{{
    {3, 1, 10, {10, 10, 10},
     "R0:09 G0:09 B0:09 R1:09 G1:09 B1:09"},
    {7, 1, 11, {9, 9, 9},
     "R0:09 G0:09 B0:09 R1:08 R0:aa G1:08 G0:aa B1:08 B0:aa"},
    {11, 1, 12, {8, 8, 8},
     "R0:09 G0:09 B0:09 R1:07 R0:ba G1:07 G0:ba B1:07 B0:ba"},
    {15, 1, 16, {4, 4, 4},
     "R0:09 G0:09 B0:09 R1:03 R0:fa G1:03 G0:fa B1:03 B0:fa"},
    {2, 2, 11, {5, 4, 4},
     "R0:09 G0:09 B0:09 R1:04 R0:aa G2:03 G1:03 G0:aa B3:00 G3:03 B1:03 B0:aa B3:11 B2:03 R2:04 B3:22 "
     "R3:04 B3:33"},
    {6, 2, 11, {4, 5, 4},
     "R0:09 G0:09 B0:09 R1:03 R0:aa G3:44 G2:03 G1:04 G0:aa G3:03 B1:03 B0:aa B3:11 B2:03 R2:03 B3:00 "
     "B3:22 R3:03 G2:44 B3:33"},
    {10, 2, 11, {4, 4, 5},
     "R0:09 G0:09 B0:09 R1:03 R0:aa B2:44 G2:03 G1:03 G0:aa B3:00 G3:03 B1:04 B0:aa B2:03 R2:03 B3:11 "
     "B3:22 R3:03 B3:44 B3:33"},
    {0, 2, 10, {5, 5, 5},
     "G2:44 B2:44 B3:44 R0:09 G0:09 B0:09 R1:04 G3:44 G2:03 G1:04 B3:00 G3:03 B1:04 B3:11 B2:03 R2:04 "
     "B3:22 R3:04 B3:33"},
    {14, 2, 9, {5, 5, 5},
     "R0:08 B2:44 G0:08 G2:44 B0:08 B3:44 R1:04 G3:44 G2:03 G1:04 B3:00 G3:03 B1:04 B3:11 B2:03 R2:04 "
     "B3:22 R3:04 B3:33"},
    {18, 2, 8, {6, 5, 5},
     "R0:07 G3:44 B2:44 G0:07 B3:22 G2:44 B0:07 B3:33 B3:44 R1:05 G2:03 G1:04 B3:00 G3:03 B1:04 B3:11 "
     "B2:03 R2:05 R3:05"},
    {22, 2, 8, {5, 6, 5},
     "R0:07 B3:00 B2:44 G0:07 G2:55 G2:44 B0:07 G3:55 B3:44 R1:04 G3:44 G2:03 G1:05 G3:03 B1:04 B3:11 "
     "B2:03 R2:04 B3:22 R3:04 B3:33"},
    {26, 2, 8, {5, 5, 6},
     "R0:07 B3:11 B2:44 G0:07 B2:55 G2:44 B0:07 B3:55 B3:44 R1:04 G3:44 G2:03 G1:04 B3:00 G3:03 B1:05 "
     "B2:03 R2:04 B3:22 R3:04 B3:33"},
    {1, 2, 7, {6, 6, 6},
     "G2:55 G3:44 G3:55 R0:06 B3:00 B3:11 B2:44 G0:06 B2:55 B3:22 G2:44 B0:06 B3:33 B3:55 B3:44 R1:05 "
     "G2:03 G1:05 G3:03 B1:05 B2:03 R2:05 R3:05"},
    {30, 2, 6, {6, 6, 6},
     "R0:05 G3:44 B3:00 B3:11 B2:44 G0:05 G2:55 B2:55 B3:22 G2:44 B0:05 G3:55 B3:33 B3:55 B3:44 R1:05 "
     "G2:03 G1:05 G3:03 B1:05 B2:03 R2:05 R3:05"},
}};
// clang-format on

uint32_t subset_map(int subsets, int partition) {
  if (subsets == 3) return kThreeSubsets[partition];
  uint32_t map = subsets == 2 ? kTwoSubsets[partition] : 0;
  // Spreads the bits to every second place.
  map = (map | map << 8) & 0x00FF00FF;
  map = (map | map << 4) & 0x0F0F0F0F;
  map = (map | map << 2) & 0x33333333;
  return (map | map << 1) & 0x55555555;
}

std::array<int, 3> anchor_texels(int subsets, int partition) {
  if (subsets == 1) return {};
  if (subsets == 2) return {0, hex_digit(kSecondOfTwo[partition]), 0};
  return {0, hex_digit(kSecondOfThree[partition]), hex_digit(kThirdOfThree[partition])};
}

}  // namespace weft::bcn
