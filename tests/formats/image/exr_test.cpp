#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStdIO.h>

#include <map>

#include "formats/image/image_writer.h"
#include "tests/formats/image/reading.h"

namespace weft::test {
namespace {

// Values are in 255ths.
using ExrTexel = std::map<std::string, int>;

// One texel in each named part.
std::string exr_of_parts(const std::vector<std::pair<std::string, ExrTexel>>& parts) {
  std::vector<Imf::Header> headers;
  for (const auto& [name, texel] : parts) {
    Imf::Header& header = headers.emplace_back(1, 1);
    header.setName(name);
    header.setType(Imf::SCANLINEIMAGE);
    for (const auto& channel : texel) header.channels().insert(channel.first, Imf::Channel(Imf::FLOAT));
  }
  Imf::StdOSStream stream;
  {
    Imf::MultiPartOutputFile file(stream, headers.data(), static_cast<int>(headers.size()));
    for (size_t p = 0; p < parts.size(); ++p) {
      std::map<std::string, float> values;
      Imf::FrameBuffer slices;
      for (const auto& [name, value] : parts[p].second) {
        values[name] = static_cast<float>(value) / 255;
        slices.insert(name, Imf::Slice(Imf::FLOAT, reinterpret_cast<char*>(&values[name]), 4, 4));
      }
      Imf::OutputPart part(file, static_cast<int>(p));
      part.setFrameBuffer(slices);
      part.writePixels(1);
    }
  }
  return stream.str();
}

std::string exr_of(const ExrTexel& texel) { return exr_of_parts({{"only", texel}}); }

Samples exr_layer(const std::string& file, const std::string& layer) {
  ImageSource source = source_of("a.exr", file);
  source.layer = layer;
  return samples_of(read_image(source));
}

TEST(Exr, FloatsAreExactAndInPlace) {
  Image image(5, 3, 1, SampleType::f32);
  for (int y = 0; y < 3; ++y) {
    for (int x = 0; x < 5; ++x) image.set(x, y, 0, static_cast<float>(x + 10 * y) - 2.5F);
  }
  EXPECT_EQ(read("h.exr", as_text(encode_exr(image))), image);
}

TEST(Exr, DamagedDataIsRefused) {
  std::string file(as_text(encode_exr(image_of(64, 64, 3, {1, 2, 3}))));
  file[file.size() - 10] ^= 1;
  EXPECT_TRUE(refused(file, "damaged"));
  EXPECT_TRUE(refused_wherever_cut(exr_of({{"Y", 1}})));
}

TEST(Exr, ChannelsAreFoundByName) {
  EXPECT_EQ(samples_in(exr_of({{"R", 1}, {"G", 2}, {"B", 3}, {"A", 4}, {"Z", 5}})), (Samples{1, 2, 3, 4}));
  EXPECT_EQ(samples_in(exr_of({{"R", 1}, {"G", 2}})), (Samples{1, 2, 0}));
  EXPECT_EQ(samples_in(exr_of({{"n.X", 1}, {"n.Y", 2}, {"n.Z", 3}})), (Samples{1, 2, 3}));
  EXPECT_EQ(samples_in(exr_of({{"height", 1}})), Samples{1});
  EXPECT_EQ(samples_in(exr_of({{"Y", 1}, {"Z", 2}})), Samples{1});
  EXPECT_TRUE(notes(exr_of({{"Y", 1}, {"Z", 2}}), "leaves out Z"));
}

TEST(Exr, TheMainLayerIsReadUnlessAnotherIsNamed) {
  const std::string file = exr_of({{"View.AO.R", 1},
                                   {"View.AO.G", 2},
                                   {"View.AO.B", 3},
                                   {"View.Combined.R", 204},
                                   {"View.Combined.G", 102},
                                   {"View.Combined.B", 51},
                                   {"View.Depth.Z", 9}});
  EXPECT_EQ(samples_in(file), (Samples{204, 102, 51}));
  EXPECT_TRUE(notes(file, "leaves out View.AO, View.Depth"));
  EXPECT_EQ(exr_layer(file, "View.AO"), (Samples{1, 2, 3}));
  EXPECT_EQ(exr_layer(file, "depth"), Samples{9});
  EXPECT_EQ(exr_layer(file, "AO.G"), Samples{2});
  EXPECT_TRUE(fails_with([&] { return exr_layer(file, "Mist"); }, {"a.exr", "no layer \"Mist\"", "View.AO"}));
  EXPECT_TRUE(fails_with([&] { return exr_layer(file, "R"); }, {"more than one"}));
  EXPECT_TRUE(fails_with([] { return exr_layer(png_file(1, 8, 0, {0}), "AO"); }, {"is PNG"}));
}

TEST(Exr, PartsAreLayers) {
  const std::string file = exr_of_parts({{"depth", {{"Z", 9}}}, {"rgba", {{"R", 1}, {"G", 2}, {"B", 3}}}});
  EXPECT_EQ(samples_in(file), (Samples{1, 2, 3}));
  EXPECT_EQ(exr_layer(file, "depth"), Samples{9});
}

TEST(Exr, OpacityIsDividedOutOfColorsThatCanBePremultiplied) {
  const std::string premultiplied = exr_of({{"R", 40}, {"G", 20}, {"B", 10}, {"A", 51}});
  EXPECT_EQ(samples_in(premultiplied, AlphaUse::opacity), (Samples{200, 100, 50, 51}));
  EXPECT_EQ(samples_in(premultiplied, AlphaUse::data), (Samples{40, 20, 10, 51}));
  const std::string straight = exr_of({{"R", 200}, {"G", 100}, {"B", 50}, {"A", 51}});
  EXPECT_EQ(samples_in(straight, AlphaUse::opacity), (Samples{200, 100, 50, 51}));
  EXPECT_TRUE(notes(straight, "taken as straight", AlphaUse::opacity));
  const Image ours = image_of(1, 1, 4, {40, 20, 10, 51}, SampleType::f32);
  EXPECT_EQ(read("a.exr", as_text(encode_exr(ours)), AlphaUse::opacity), ours);
}

TEST(Exr, WhatCannotBeReadIsRefusedByName) {
  using namespace std::string_literals;
  const std::string file = exr_of({{"Y", 1}});
  const size_t compression = file.find("compression\0compression"s) + 24;
  EXPECT_TRUE(refused(std::string(file).replace(compression + 4, 1, "\x63"), "compression 99"));
  EXPECT_TRUE(refused(std::string(file).replace(compression, 4, little(0x7FFFFFFF)), "truncated"));
  const size_t window = file.find("dataWindow\0box2i"s) + 21;
  EXPECT_TRUE(refused(std::string(file).replace(window + 8, 8, little(16383) + little(16383)), "truncated"));
  EXPECT_TRUE(refused(exr_of({{"Y", 1}, {"RY", 0}, {"BY", 0}}), "luminance and chroma"));
}

}  // namespace
}  // namespace weft::test
