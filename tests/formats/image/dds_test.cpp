#include <array>
#include <bit>

#include "formats/dds/dds_file.h"
#include "tests/formats/image/reading.h"

namespace weft::test {
namespace {

// The pixel format's flags.
constexpr uint32_t kWithAlpha = 1, kAlphaOnly = 2, kNamed = 4, kRgbMasks = 0x40, kLuminance = 0x20000,
                   kBump = 0x80000;

std::string dds_start(int width, int height, uint32_t flags, const std::string& four_cc, uint32_t bits = 0,
                      const std::array<uint32_t, 4>& masks = {}) {
  return "DDS " + little(124) + little(0x1007) + little(height) + little(width) + std::string(56, '\0') +
         little(32) + little(flags) + four_cc + little(bits) + little(masks[0]) + little(masks[1]) +
         little(masks[2]) + little(masks[3]) + little(0x1000) + std::string(16, '\0');
}

std::string masked_dds(uint32_t flags, uint32_t bits, const std::array<uint32_t, 4>& masks, uint32_t texel) {
  return dds_start(1, 1, flags, little(0), bits, masks) + little(texel, static_cast<int>(bits / 8));
}

std::string named_dds(const std::string& four_cc, const std::string& data) {
  return dds_start(1, 1, kNamed, four_cc) + data;
}

std::string dx10_dds(uint32_t dxgi, const std::string& data, uint32_t alpha_mode = 0) {
  return named_dds("DX10", little(dxgi) + little(3) + little(0) + little(1) + little(alpha_mode) + data);
}

std::string flat_channel_block(int value) { return little(value) + little(0); }
std::string flat_color_block(int red, int green, int blue) {
  return little(red << 11 | green << 5 | blue) + little(0);
}

TEST(DdsInput, EveryLayoutThatMasksDescribeIsRead) {
  const std::pair<std::string, Samples> files[] = {
      {masked_dds(kRgbMasks, 8, {0xFF}, 77), {77}},
      {masked_dds(kRgbMasks, 32, {0xFFFF, 0xFFFF0000}, 0x56781234), {0x1234, 0x5678, 0}},
      {masked_dds(kRgbMasks, 16, {0, 0xFF, 0xFF00}, 0x0201), {0, 1, 2}},
      {masked_dds(kRgbMasks, 24, {0xFF0000, 0xFF00, 0xFF}, 0x010203), {1, 2, 3}},
      {masked_dds(kRgbMasks, 32, {0xFF0000, 0xFF00, 0xFF, 0xFF000000}, 0x04010203), {1, 2, 3}},
      {masked_dds(kRgbMasks | kWithAlpha, 32, {0xFF000000, 0xFF0000, 0xFF00, 0xFF}, 0x01020300),
       {1, 2, 3, 0}},
      {masked_dds(kRgbMasks | kWithAlpha, 32, {0x3FF, 0xFFC00, 0x3FF00000}, 0x3FF), {65535, 0, 0}},
      {masked_dds(kRgbMasks | kWithAlpha, 32, {0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000},
                  400 | 401 << 10 | 1 << 30),
       {25625, 25689, 0, 21845}},
      {masked_dds(kRgbMasks, 16, {0xF800, 0x7E0, 0x1F}, 0xFC00), {255, 130, 0}},
      {masked_dds(kRgbMasks, 8, {0xE0, 0x1C, 3}, 0b111'001'10), {255, 36, 170}},
      {masked_dds(kLuminance, 16, {0xFFFF}, 0x1235), {0x1235}},
      {masked_dds(kLuminance | kWithAlpha, 8, {0xF, 0, 0, 0xF0}, 0x21), {17, 34}},
      {masked_dds(kLuminance, 8, {0xFF000000, 0xFF000000, 0xFF000000}, 77), {77}},
      {masked_dds(kLuminance | kWithAlpha, 16, {0xFF, 0xFF, 0xFF, 0xFF000000}, 0x0201), {1, 2}},
      {masked_dds(kAlphaOnly, 8, {0, 0, 0, 0xFF}, 77), {77}},
      {masked_dds(kBump, 16, {0xFF, 0xFF00}, 0x807F), {255, 0, 0}}};
  for (const auto& entry : files) {
    EXPECT_EQ(samples_in(entry.first), entry.second) << &entry - files;
    EXPECT_TRUE(refused_wherever_cut(entry.first)) << &entry - files;
  }
}

TEST(DdsInput, NumberedFormatsAreRead) {
  const std::pair<std::string, Samples> files[] = {
      {dx10_dds(87, bytes_of({3, 2, 1, 4})), {1, 2, 3, 4}},
      {dx10_dds(88, bytes_of({3, 2, 1, 4})), {1, 2, 3}},
      {dx10_dds(56, little(0x1235, 2)), {0x1235}},
      {dx10_dds(24, little(0xC00003FF)), {65535, 0, 0, 65535}},
      {dx10_dds(115, little(0x4123, 2)), {17, 34, 51, 68}},
      {dx10_dds(58, little(0, 2)), {32768}},
      // Floats are given in 255ths.
      {dx10_dds(34, little(0x3C00, 2) + little(0xC000, 2)), {255, -510, 0}},
      {dx10_dds(26, little(15 << 6 | 16 << 17 | 17U << 27)), {255, 510, 1020}},
      {dx10_dds(67, little(64 | 128 << 9 | 256 << 18 | 18U << 27)), {255, 510, 1020}},
      {named_dds(little(114), little(std::bit_cast<uint32_t>(3.0F))), {765}},
      {named_dds(little(36), little(0x20001) + little(0x40003)), {1, 2, 3, 4}}};
  for (const auto& entry : files) {
    EXPECT_EQ(samples_in(entry.first), entry.second) << &entry - files;
    EXPECT_TRUE(refused_wherever_cut(entry.first)) << &entry - files;
  }
}

TEST(DdsInput, EveryNameOfABlockFormatServesForInputAndForComparing) {
  const std::string color = flat_color_block(31, 32, 0);
  const std::string pair = flat_channel_block(76) + flat_channel_block(0);
  const std::tuple<std::string, uint32_t, Samples> files[] = {
      {named_dds("DXT1", color), 1, {255, 130, 0, 255}},
      {dx10_dds(72, color), 1, {255, 130, 0, 255}},
      {named_dds("DXT2", std::string(8, '\xFF') + color), 2, {255, 130, 0, 255}},
      {named_dds("DXT3", std::string(8, '\x11') + color), 2, {255, 130, 0, 17}},
      {named_dds("DXT4", flat_channel_block(255) + color), 3, {255, 130, 0, 255}},
      {named_dds("DXT5", flat_channel_block(9) + color), 3, {255, 130, 0, 9}},
      {named_dds("RXGB", flat_channel_block(9) + color), 3, {9, 130, 0}},
      {dds_start(1, 1, kNamed | 0x80000000, "DXT5") + flat_channel_block(204) + color, 3, {204, 130, 229}},
      {named_dds("ATI1", flat_channel_block(76)), 4, {76}},
      {named_dds("BC4U", flat_channel_block(76)), 4, {76}},
      {named_dds("BC4S", flat_channel_block(76)), 4, {204}},
      {named_dds("ATI2", pair), 5, {76, 0, 0}},
      {named_dds("BC5U", pair), 5, {76, 0, 0}},
      {named_dds("BC5S", pair), 5, {204, 128, 0}},
      {dx10_dds(84, pair), 5, {204, 128, 0}}};
  for (const auto& entry : files) {
    SCOPED_TRACE(&entry - files);
    const auto& [file, format, texel] = entry;
    EXPECT_EQ(samples_in(file), texel);
    EXPECT_TRUE(refused_wherever_cut(file));
    const BlockTexture texture = parse_dds(std::as_bytes(std::span(file)));
    EXPECT_EQ(texture.format, format);
    Samples compared = texel_at(decode_level(texture, 0));
    compared.resize(texel.size());
    EXPECT_EQ(compared, texel);
  }
}

TEST(DdsInput, PremultipliedAlphaIsDividedOutHoweverItIsDeclared) {
  const std::string block = flat_channel_block(85) + flat_color_block(8, 4, 0);  // 66, 16 and 0.
  const std::string dxt4 = named_dds("DXT4", block);
  const Samples straight = {198, 48, 0, 85};
  EXPECT_EQ(samples_in(dxt4), straight);
  EXPECT_EQ(samples_of(decode_level(parse_dds(std::as_bytes(std::span(dxt4))), 0)), straight);
  EXPECT_EQ(samples_in(dx10_dds(77, block, 2)), straight);
  EXPECT_EQ(samples_in(dx10_dds(28, bytes_of({66, 16, 0, 85}), 2)), straight);
  EXPECT_EQ(samples_in(dx10_dds(77, block, 1)), (Samples{66, 16, 0, 85}));
  EXPECT_EQ(samples_in(dx10_dds(77, block, 3)), (Samples{66, 16, 0}));
  EXPECT_TRUE(notes(dx10_dds(28, bytes_of({200, 16, 0, 85}), 2), "too bright"));
}

TEST(DdsInput, AStatedPitchCountsIfTheFileHasRoomForIt) {
  for (const uint32_t flags : {0x100F, 0x1007, 0x81007}) {  // A pitch, nothing, and the size of the mip.
    const auto start = [&](uint32_t stated) {
      return dds_start(1, 2, kLuminance, little(0), 8, {0xFF})
          .replace(8, 4, little(flags))
          .replace(20, 4, little(stated));
    };
    EXPECT_EQ(samples_in(start(4) + bytes_of({1, 0, 0, 0, 2, 0, 0, 0})), (Samples{1, 2}));
    EXPECT_EQ(samples_in(start(4) + bytes_of({1, 2})), (Samples{1, 2}));
    EXPECT_EQ(samples_in(start(2) + bytes_of({1, 2, 3})), (Samples{1, 2}));
  }
}

TEST(DdsInput, WhatCannotBeReadIsRefusedByName) {
  EXPECT_TRUE(refused(named_dds("UYVY", little(0)), "FourCC UYVY"));
  EXPECT_TRUE(refused(dx10_dds(103, little(0)), "DXGI format 103"));
  EXPECT_TRUE(refused(dx10_dds(0, little(0)), "DXGI format 0"));
  EXPECT_TRUE(refused(masked_dds(0x20, 8, {}, 0), "palette"));
  EXPECT_TRUE(refused(masked_dds(kRgbMasks, 32, {}, 0), "masks are empty"));
  EXPECT_TRUE(refused(masked_dds(kRgbMasks, 8, {0b101}, 0), "mask 0x5"));
  EXPECT_TRUE(refused(masked_dds(kRgbMasks, 8, {0xFF00}, 0), "mask 0xff00"));
  EXPECT_TRUE(refused(masked_dds(kRgbMasks, 0, {0xFF}, 0), "0 bits"));
  EXPECT_TRUE(refused(dx10_dds(61, "ab").replace(140, 1, "\2"), "arrays"));
  EXPECT_TRUE(refused(dds_start(16384, 16384, kNamed, little(116)), "truncated"));
}

TEST(DdsOutput, FourCcsAreThoseOfMicrosoftsTable) {
  const char* const tags[] = {"DXT1", "DXT3", "DXT5", "BC4U", "ATI2", "DX10", "DX10"};
  for (uint32_t format = 1; format <= 7; ++format) {
    const std::vector<std::byte> file = encode_dds({format, false, false, 4, 4, 1, {}});
    EXPECT_EQ(as_text(file).substr(84, 4), tags[format - 1]);
  }
}

}  // namespace
}  // namespace weft::test
