#include <bit>
#include <map>

#include "tests/formats/image/reading.h"

namespace weft::test {
namespace {

enum TiffTag : uint16_t {
  kWidthTag = 256,
  kHeightTag = 257,
  kBitsTag = 258,
  kCompressionTag = 259,
  kPhotometricTag = 262,
  kFillOrderTag = 266,
  kStripOffsetsTag = 273,
  kOrientationTag = 274,
  kSamplesTag = 277,
  kRowsPerStripTag = 278,
  kStripBytesTag = 279,
  kPlanarTag = 284,
  kPredictorTag = 317,
  kColorMapTag = 320,
  kTileWidthTag = 322,
  kTileHeightTag = 323,
  kTileOffsetsTag = 324,
  kTileBytesTag = 325,
  kExtraSamplesTag = 338,
  kSampleFormatTag = 339,
  kSubsamplingTag = 530,
};

using TiffTags = std::map<uint16_t, Samples>;

// Every tag is of 16-bit numbers. It is one grey row unless the tags say otherwise.
std::string tiff_of(int width, TiffTags tags, const std::vector<std::string>& chunks,
                    bool big_endian = false) {
  const auto number = big_endian ? big : little;
  const bool tiled = tags.contains(kTileWidthTag);
  tags.insert({{kWidthTag, {width}}, {kHeightTag, {1}}, {kPhotometricTag, {1}}});
  std::string data;
  for (const std::string& chunk : chunks) {
    tags[tiled ? kTileOffsetsTag : kStripOffsetsTag].push_back(static_cast<int>(8 + data.size()));
    tags[tiled ? kTileBytesTag : kStripBytesTag].push_back(static_cast<int>(chunk.size()));
    data += chunk;
  }
  std::string directory = number(tags.size(), 2);
  for (const auto& [tag, values] : tags) {
    std::string text;
    for (const int value : values) text += number(value, 2);
    directory += number(tag, 2) + number(3, 2) + number(values.size(), 4);
    directory += text.size() > 4 ? number(8 + data.size(), 4) : text + std::string(4 - text.size(), '\0');
    if (text.size() > 4) data += text;
  }
  return (big_endian ? "MM" : "II") + number(42, 2) + number(8 + data.size(), 4) + data + directory +
         little(0);
}

Samples tiff_samples(int width, const TiffTags& tags, const Samples& data) {
  return samples_in(tiff_of(width, tags, {bytes_of(data)}));
}

// One texel of 8-bit samples.
std::string tiff_texel(int photometric, const Samples& samples, const Samples& extras = {}) {
  TiffTags tags = {{kBitsTag, Samples(samples.size(), 8)},
                   {kSamplesTag, {static_cast<int>(samples.size())}},
                   {kPhotometricTag, {photometric}}};
  if (!extras.empty()) tags[kExtraSamplesTag] = extras;
  return tiff_of(1, tags, {bytes_of(samples)});
}

TEST(TiffInput, AMissingDepthIsOneBitAndItsTagsGiveItMeaning) {
  EXPECT_EQ(tiff_samples(8, {}, {0x96}), (Samples{255, 0, 0, 255, 0, 255, 255, 0}));
  EXPECT_EQ(tiff_samples(3, {{kPhotometricTag, {0}}}, {0x80}), (Samples{0, 255, 255}));
  EXPECT_EQ(tiff_samples(3, {{kFillOrderTag, {2}}}, {0x01}), (Samples{255, 0, 0}));
  EXPECT_EQ(tiff_samples(2, {{kHeightTag, {2}}}, {0x80, 0x40}), (Samples{255, 0, 0, 255}));
}

TEST(TiffInput, RgbThatLeavesItsLayoutToTheDefaultsIsAGuess) {
  EXPECT_TRUE(notes(tiff_of(1, {{kPhotometricTag, {2}}, {kBitsTag, {8}}}, {"abc"}), "taken as 1"));
  EXPECT_TRUE(notes(tiff_of(1, {{kPhotometricTag, {2}}, {kSamplesTag, {3}}}, {"abc"}), "taken as 1"));
  EXPECT_FALSE(notes(tiff_texel(2, {1, 2, 3}), "taken as 1"));
}

TEST(TiffInput, EveryDepthAndByteOrderKeepsItsValues) {
  EXPECT_EQ(tiff_samples(2, {{kBitsTag, {4}}}, {0x1F}), (Samples{17, 255}));
  EXPECT_EQ(tiff_samples(2, {{kBitsTag, {12}}}, {0xFF, 0xF5, 0x55}), (Samples{65535, 21845}));
  EXPECT_EQ(tiff_samples(1, {{kBitsTag, {16}}, {kPhotometricTag, {0}}}, {1, 0}), Samples{65534});
  for (const bool big_endian : {false, true}) {
    const auto number = big_endian ? big : little;
    const auto value = [&](int bits, int format, uint32_t code) {
      const TiffTags tags = {{kBitsTag, {bits}}, {kSampleFormatTag, {format}}};
      return read("a.tif", tiff_of(1, tags, {number(code, bits / 8)}, big_endian)).at(0, 0, 0);
    };
    EXPECT_FLOAT_EQ(value(16, 1, 0x1235), 0x1235 / 65535.0F);
    EXPECT_FLOAT_EQ(value(32, 1, 0x40000000), 0.25F);
    EXPECT_FLOAT_EQ(value(16, 2, 0x8001), -1);
    EXPECT_EQ(value(16, 3, 0xC100), -2.5F);
    EXPECT_EQ(value(24, 3, 0xC04000), -2.5F);
    EXPECT_EQ(value(32, 3, std::bit_cast<uint32_t>(-2.5F)), -2.5F);
  }
}

TEST(TiffInput, PlanesStripsTilesAndPredictorsAreAssembled) {
  const TiffTags planes = {
      {kBitsTag, {8, 8, 8}}, {kSamplesTag, {3}}, {kPhotometricTag, {2}}, {kPlanarTag, {2}}};
  EXPECT_EQ(samples_in(tiff_of(2, planes, {"\1\4", "\2\5", "\3\6"})), (Samples{1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(
      samples_in(tiff_of(1, {{kBitsTag, {8}}, {kHeightTag, {3}}, {kRowsPerStripTag, {2}}}, {"\1\2", "\3"})),
      (Samples{1, 2, 3}));
  const TiffTags tiles = {{kBitsTag, {8}}, {kTileWidthTag, {16}}, {kTileHeightTag, {16}}};
  Samples row(16, 1);
  row.push_back(2);
  EXPECT_EQ(samples_in(tiff_of(17, tiles, {std::string(256, 1), std::string(256, 2)})), row);
  EXPECT_EQ(samples_in(tiff_of(3, {{kBitsTag, {8}}, {kCompressionTag, {8}}, {kPredictorTag, {2}}},
                               {deflated("\7\1\1")})),
            (Samples{7, 8, 9}));
}

TEST(TiffInput, EveryOrientationIsTurnedUpright) {
  const Samples upright[] = {{1, 2, 3, 4, 5, 6}, {3, 2, 1, 6, 5, 4}, {6, 5, 4, 3, 2, 1}, {4, 5, 6, 1, 2, 3},
                             {1, 4, 2, 5, 3, 6}, {4, 1, 5, 2, 6, 3}, {6, 3, 5, 2, 4, 1}, {3, 6, 2, 5, 1, 4}};
  for (int tag = 1; tag <= 8; ++tag) {
    EXPECT_EQ(tiff_samples(3, {{kBitsTag, {8}}, {kHeightTag, {2}}, {kOrientationTag, {tag}}}, upright[0]),
              upright[tag - 1])
        << tag;
  }
}

TEST(TiffInput, ExtraSamplesSayWhatAlphaIs) {
  EXPECT_EQ(samples_in(tiff_texel(2, {50, 50, 50, 64}, {1})), (Samples{200, 200, 200, 64}));
  EXPECT_EQ(samples_in(tiff_texel(1, {40, 51}, {1})), (Samples{200, 51}));
  EXPECT_EQ(samples_in(tiff_texel(2, {50, 50, 50, 64}, {2})), (Samples{50, 50, 50, 64}));
  EXPECT_EQ(samples_in(tiff_texel(2, {50, 50, 50, 64}, {0})), (Samples{50, 50, 50, 64}));
  const std::string five = tiff_texel(2, {1, 2, 3, 4, 5}, {0, 2});
  EXPECT_EQ(samples_in(five), (Samples{1, 2, 3, 5}));
  EXPECT_TRUE(notes(five, "1 of its 5 channels"));
  const std::string unnamed = tiff_texel(2, {1, 2, 3, 4, 5}, {0, 0});
  EXPECT_TRUE(notes(unnamed, "2 of its 5 channels"));
}

TEST(TiffInput, ASecondChannelOfNoKindIsGreenUnlessAlphaIsExpected) {
  EXPECT_EQ(samples_in(tiff_texel(1, {7, 9}, {0})), (Samples{7, 9, 0}));
  EXPECT_EQ(samples_in(tiff_texel(1, {7, 9}, {0}), AlphaUse::opacity), (Samples{7, 9}));
  EXPECT_EQ(samples_in(tiff_texel(1, {7, 9}, {2})), (Samples{7, 9}));
}

TEST(TiffInput, OtherColorModelsBecomeRgb) {
  EXPECT_EQ(
      tiff_samples(
          2, {{kBitsTag, {1}}, {kPhotometricTag, {3}}, {kColorMapTag, {257, 514, 771, 1028, 1285, 1542}}},
          {0x80}),
      (Samples{2, 4, 6, 1, 3, 5}));
  EXPECT_EQ(
      tiff_samples(1, {{kBitsTag, {1}}, {kPhotometricTag, {3}}, {kColorMapTag, {1000, 0, 1001, 0, 1002, 0}}},
                   {0}),
      (Samples{1000, 1001, 1002}));
  EXPECT_EQ(samples_in(tiff_texel(5, {0, 155, 255, 204})), (Samples{51, 20, 0}));
  const TiffTags ycbcr = {
      {kBitsTag, {8, 8, 8}}, {kSamplesTag, {3}}, {kPhotometricTag, {6}}, {kSubsamplingTag, {1, 1}}};
  EXPECT_EQ(tiff_samples(1, ycbcr, {100, 128, 178}), (Samples{170, 64, 100}));
}

TEST(TiffInput, WhatCannotBeReadIsRefusedByName) {
  EXPECT_TRUE(refused(tiff_of(1, {{kCompressionTag, {34712}}}, {"a"}), "compression 34712"));
  EXPECT_TRUE(refused(tiff_of(1, {{kBitsTag, {64}}, {kSampleFormatTag, {6}}}, {"abcdefgh"}), "complex"));
  EXPECT_TRUE(refused(tiff_of(1, {{kBitsTag, {5, 6, 5}}, {kSamplesTag, {3}}}, {"ab"}), "differ in depth"));
  EXPECT_TRUE(
      refused(tiff_of(1, {{kBitsTag, {16, 16, 16}}, {kSamplesTag, {3}}, {kPhotometricTag, {6}}}, {"abcdef"}),
              "16-bit TIFF in YCbCr"));
  EXPECT_TRUE(refused(tiff_texel(8, {1, 2, 3, 4}, {2}), "4-channel TIFF"));
  EXPECT_TRUE(refused(tiff_texel(32803, {1}), "photometric interpretation 32803"));
  EXPECT_TRUE(
      refused(tiff_of(64, {{kBitsTag, {8}}, {kCompressionTag, {8}}}, {deflated("short")}), "damaged"));
  EXPECT_TRUE(refused(tiff_of(16384, {{kBitsTag, {32}}, {kHeightTag, {16384}}}, {"a"}), "damaged"));
  const TiffTags vast = {
      {kBitsTag, {32}}, {kCompressionTag, {8}}, {kTileWidthTag, {65520}}, {kTileHeightTag, {65520}}};
  EXPECT_TRUE(refused(tiff_of(1, vast, {deflated("a")}), "damaged"));
  // The last four bytes say only that no page follows.
  const std::string file = tiff_texel(2, {1, 2, 3});
  EXPECT_TRUE(refused_wherever_cut(file.substr(0, file.size() - 4)));
}

}  // namespace
}  // namespace weft::test
