#include "tests/formats/image/reading.h"

namespace weft::test {
namespace {

// A document of one row.
struct Psd {
  int width = 1;
  int channels = 3;
  Samples data = {};  // Each channel in turn.
  int mode = 3;
  int bits = 8;
  int compression = 0;
  int layers = 0;
  bool large = false;
  std::string color_table = {};
  std::string resources = {};

  [[nodiscard]] std::string file() const {
    const auto sized = [&](const std::string& part) {
      return (large ? big(0) : "") + big(part.size()) + part;
    };
    return "8BPS" + big(large ? 2 : 1, 2) + std::string(6, '\0') + big(channels, 2) + big(1) + big(width) +
           big(bits, 2) + big(mode, 2) + big(color_table.size()) + color_table + big(resources.size()) +
           resources + sized(layers == 0 ? "" : sized(big(layers, 2)) + big(0)) + big(compression, 2) +
           bytes_of(data);
  }
};

std::string psd_resource(int id, const std::string& data) {
  return "8BIM" + big(id, 2) + big(0, 2) + big(data.size()) + data + std::string(data.size() % 2, '\0');
}

TEST(PsdInput, AnAlphaChannelIsKeptAsItIs) {
  const std::string file = Psd{2, 4, {200, 200, 100, 100, 50, 50, 0, 255}}.file();
  EXPECT_EQ(samples_in(file), (Samples{200, 100, 50, 0, 200, 100, 50, 255}));
  EXPECT_TRUE(refused_wherever_cut(file));
  EXPECT_EQ(samples_in(Psd{1, 2, {7, 9}, 1}.file()), (Samples{7, 9}));
}

TEST(PsdInput, TransparencyLosesItsWhiteMatte) {
  for (const bool large : {false, true}) {
    EXPECT_EQ(
        samples_in(Psd{.channels = 4, .data = {244, 224, 214, 51}, .layers = -1, .large = large}.file()),
        (Samples{200, 100, 50, 51}));
  }
}

TEST(PsdInput, ColorsThatWereNeverBlendedWithWhiteStay) {
  EXPECT_EQ(samples_in(Psd{.channels = 4, .data = {200, 100, 50, 51}, .layers = -1}.file()),
            (Samples{200, 100, 50, 51}));
}

TEST(PsdInput, AnArtistsAlphaServesWhereTheLayersAreOpaque) {
  EXPECT_EQ(samples_in(Psd{.channels = 5, .data = {1, 2, 3, 255, 77}, .layers = -1}.file()),
            (Samples{1, 2, 3, 77}));
}

TEST(PsdInput, ChannelsThatAreLeftOutAreSaid) {
  EXPECT_TRUE(notes(Psd{1, 5, {1, 2, 3, 4, 5}}.file(), "1 of its 5 channels"));
  const std::string spot_color = psd_resource(1077, big(1) + std::string(12, '\0') + "\2");
  const std::string file = Psd{.channels = 4, .data = {1, 2, 3, 4}, .resources = spot_color}.file();
  EXPECT_EQ(samples_in(file), (Samples{1, 2, 3}));
  EXPECT_TRUE(notes(file, "1 of its 4 channels"));
}

TEST(PsdInput, EveryDepthAndModeIsRead) {
  EXPECT_EQ(samples_in(Psd{1, 1, {0x12, 0x35}, 1, 16}.file()), Samples{0x1235});
  EXPECT_EQ(read("a.psd", Psd{1, 1, {0x40, 0x20, 0, 0}, 1, 32}.file()).at(0, 0, 0), 2.5F);
  EXPECT_EQ(samples_in(Psd{2, 1, {0x80}, 0, 1}.file()), (Samples{0, 255}));
  EXPECT_EQ(samples_in(Psd{1, 4, {255, 100, 0, 51}, 4}.file()), (Samples{51, 20, 0}));
  const std::string table = std::string(256, 1) + std::string(256, 2) + std::string(256, 3);
  const Psd indexed{.width = 2,
                    .channels = 1,
                    .data = {4, 5},
                    .mode = 2,
                    .color_table = table,
                    .resources = psd_resource(1047, big(5, 2))};
  EXPECT_EQ(samples_in(indexed.file()), (Samples{1, 2, 3, 255, 1, 2, 3, 0}));
}

TEST(PsdInput, PackedRowsAreExpanded) {
  const std::string file = Psd{5, 1, {0, 5, 254, 7, 1, 8, 9}, 1, 8, 1}.file();
  EXPECT_EQ(samples_in(file), (Samples{7, 7, 7, 8, 9}));
  EXPECT_TRUE(refused_wherever_cut(file));
  EXPECT_EQ(samples_in(Psd{2, 1, {0, 0, 0, 2, 255, 7}, 1, 8, 1, 0, true}.file()), (Samples{7, 7}));
  EXPECT_TRUE(refused(Psd{2, 1, {0, 2, 254, 7}, 1, 8, 1}.file(), "does not fit its row"));
}

TEST(PsdInput, WhatCannotBeReadIsRefusedByName) {
  EXPECT_TRUE(refused(Psd{1, 3, {1, 2, 3}, 9}.file(), "Lab"));
  EXPECT_TRUE(refused(Psd{1, 3, {1, 2, 3}, 3, 8, 2}.file(), "ZIP"));
  const std::string no_picture = psd_resource(1057, big(1) + big(0, 1));
  EXPECT_TRUE(refused(Psd{.data = {255, 255, 255}, .layers = 1, .resources = no_picture}.file(),
                      "Maximize Compatibility"));
}

}  // namespace
}  // namespace weft::test
