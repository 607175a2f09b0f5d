#include "tests/formats/image/reading.h"

namespace weft::test {
namespace {

struct Bmp {
  int width = 1;
  int height = 1;
  int bits = 24;
  int compression = 0;
  std::string tables = {};  // Masks or a palette.
  Samples data = {};
  size_t header_bytes = 40;  // A longer header has the masks in it.

  [[nodiscard]] std::string file() const {
    std::string header = little(header_bytes) + little(width) + little(height) + little(1, 2) +
                         little(bits, 2) + little(compression) + std::string(20, '\0') + tables;
    header.resize(std::max(header.size(), header_bytes));
    return "BM" + little(14 + header.size() + data.size()) + little(0) + little(14 + header.size()) + header +
           bytes_of(data);
  }
};

std::string red_and_blue() { return bytes_of({0, 0, 255, 0, 255, 0, 0, 0}); }

// The palette index of each texel, for red_and_blue().
Samples bmp_indices(const Bmp& bmp) {
  const Samples samples = samples_in(bmp.file());
  Samples indices;
  for (size_t i = 2; i < samples.size(); i += 3) indices.push_back(samples[i] / 255);
  return indices;
}

TEST(BmpInput, MasksPlaceTheChannelsInEveryHeader) {
  const std::string rgb = little(0xFF000000) + little(0xFF0000) + little(0xFF00);
  const Samples texel = {128, 50, 100, 200};
  for (const size_t header : {56, 108, 124})
    EXPECT_EQ(samples_in(Bmp{1, 1, 32, 3, rgb + little(0xFF), texel, header}.file()),
              (Samples{200, 100, 50, 128}));
  for (const size_t header : {40, 52, 124})
    EXPECT_EQ(samples_in(Bmp{1, 1, 32, 3, rgb, texel, header}.file()), (Samples{200, 100, 50}));
  EXPECT_EQ(samples_in(Bmp{1, 1, 32, 6, rgb + little(0xFF), texel}.file()), (Samples{200, 100, 50, 128}));
  EXPECT_EQ(samples_in(Bmp{1, 1, 16, 3, little(0xF800) + little(0x7E0) + little(0x1F), {0, 0xFC}}.file()),
            (Samples{255, 130, 0}));
  EXPECT_EQ(
      samples_in(
          Bmp{1, 1, 32, 3, little(0x3FF00000) + little(0xFFC00) + little(0x3FF), {0x90, 1, 0, 0}}.file()),
      (Samples{0, 0, 25625}));
}

TEST(BmpInput, WithoutMasksItIsBlueFirstAndAZeroFourthByteIsPadding) {
  EXPECT_EQ(samples_in(Bmp{1, 1, 16, 0, "", {0, 0x7C}}.file()), (Samples{255, 0, 0}));
  EXPECT_EQ(samples_in(Bmp{1, 1, 32, 0, "", {3, 2, 1, 0}}.file()), (Samples{1, 2, 3}));
  EXPECT_EQ(samples_in(Bmp{1, 1, 32, 0, "", {3, 2, 1, 0}}.file(), AlphaUse::data), (Samples{1, 2, 3, 0}));
  EXPECT_EQ(samples_in(Bmp{1, 1, 32, 0, "", {3, 2, 1, 4}}.file()), (Samples{1, 2, 3, 4}));
}

TEST(BmpInput, RowsArePaddedAndGoUpUnlessTheHeightIsNegative) {
  const Samples rows = {3, 2, 1, 0, 6, 5, 4};
  EXPECT_EQ(samples_in(Bmp{1, 2, 24, 0, "", rows}.file()), (Samples{4, 5, 6, 1, 2, 3}));
  EXPECT_EQ(samples_in(Bmp{1, -2, 24, 0, "", rows}.file()), (Samples{1, 2, 3, 4, 5, 6}));
  EXPECT_TRUE(refused_wherever_cut(Bmp{1, 2, 24, 0, "", rows}.file()));
}

TEST(BmpInput, PalettesOfEveryDepthAreRead) {
  EXPECT_EQ(bmp_indices({3, 1, 1, 0, red_and_blue(), {0b10100000}}), (Samples{1, 0, 1}));
  EXPECT_EQ(bmp_indices({3, 1, 4, 0, red_and_blue(), {0x10, 0x10}}), (Samples{1, 0, 1}));
  EXPECT_EQ(bmp_indices({3, 1, 8, 0, red_and_blue(), {1, 0, 1}}), (Samples{1, 0, 1}));
  const std::string os2 = "BM" + little(0) + little(0) + little(32) + little(12) + little(0x10001) +
                          little(0x10001) + bytes_of({0, 0, 0, 3, 2, 1, 0x80});
  EXPECT_EQ(samples_in(os2), (Samples{1, 2, 3}));
}

TEST(BmpInput, RunLengthCodesAreFollowed) {
  // With and without an end of row before the end of the image.
  EXPECT_EQ(bmp_indices({1, 1, 8, 1, red_and_blue(), {1, 1, 0, 0, 0, 1}}), Samples{1});
  EXPECT_EQ(bmp_indices({1, 1, 8, 1, red_and_blue(), {1, 1, 0, 1}}), Samples{1});
  EXPECT_EQ(bmp_indices({4, 1, 8, 1, red_and_blue(), {0, 3, 1, 0, 1, 0, 1, 1, 0, 1}}), (Samples{1, 0, 1, 1}));
  EXPECT_EQ(bmp_indices({6, 1, 4, 2, red_and_blue(), {3, 0x10, 0, 3, 0x01, 0x10, 0, 1}}),
            (Samples{1, 0, 1, 0, 1, 1}));
  const Bmp skipping{2, 2, 8, 1, red_and_blue(), {0, 2, 1, 1, 1, 1, 0, 1}};
  EXPECT_EQ(bmp_indices(skipping), (Samples{0, 1, 0, 0}));
  EXPECT_TRUE(notes(skipping.file(), "no colour for 3 texels"));
}

TEST(BmpInput, WhatCannotBeReadIsRefusedByName) {
  EXPECT_TRUE(refused(Bmp{1, 1, 0, 5}.file(), "wraps a PNG"));
  EXPECT_TRUE(refused(Bmp{1, 1, 64}.file(), "64 bits"));
  EXPECT_TRUE(refused(Bmp{1, 1, 8, 0, red_and_blue(), {2}}.file(), "colour 2 of a palette of 2"));
  EXPECT_TRUE(refused(Bmp{1, 1, 8, 1, red_and_blue(), {0, 0, 1, 1}}.file(), "past its last row"));
  EXPECT_TRUE(refused(Bmp{2, 1, 8, 1, red_and_blue(), {1, 1}}.file(), "truncated"));
  EXPECT_TRUE(refused(Bmp{16384, 16384, 8, 1, red_and_blue(), {0, 1}}.file(), "no colour"));
  EXPECT_TRUE(refused(Bmp{16384, 16384, 32}.file(), "truncated"));
}

}  // namespace
}  // namespace weft::test
