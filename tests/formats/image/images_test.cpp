// jpeglib.h needs FILE and size_t declared first.
#include <cstdio>

#include <jpeglib.h>
#include <webp/encode.h>

#include <array>

#include "formats/image/image_writer.h"
#include "tests/formats/image/reading.h"

namespace weft::test {
namespace {

using namespace std::string_literals;

std::string jpeg_file(const Image& image, size_t comments = 0) {
  jpeg_compress_struct state{};
  jpeg_error_mgr errors{};
  state.err = jpeg_std_error(&errors);
  jpeg_create_compress(&state);
  unsigned char* memory = nullptr;
  unsigned long size = 0;
  jpeg_mem_dest(&state, &memory, &size);
  state.image_width = image.width();
  state.image_height = image.height();
  state.input_components = image.channels();
  state.in_color_space = image.channels() == 1 ? JCS_GRAYSCALE : JCS_CMYK;
  jpeg_set_defaults(&state);
  jpeg_set_quality(&state, 100, TRUE);
  jpeg_start_compress(&state, TRUE);
  const std::vector<JOCTET> comment(60000, ' ');
  for (size_t i = 0; i < comments; ++i) jpeg_write_marker(&state, JPEG_COM, comment.data(), comment.size());
  for (int y = 0; y < image.height(); ++y) {
    auto* row = reinterpret_cast<JSAMPLE*>(const_cast<std::byte*>(&image.bytes()[y * image.row_samples()]));
    jpeg_write_scanlines(&state, &row, 1);
  }
  jpeg_finish_compress(&state);
  jpeg_destroy_compress(&state);
  std::string file(memory, memory + size);
  std::free(memory);
  return file;
}

std::string webp_file(const Image& image) {
  uint8_t* memory = nullptr;
  const size_t size = WebPEncodeLosslessRGBA(reinterpret_cast<const uint8_t*>(image.bytes().data()),
                                             image.width(), image.height(), image.width() * 4, &memory);
  std::string file(memory, memory + size);
  WebPFree(memory);
  return file;
}

// Every texel is (4, 2, 1), in run-length rows.
std::string radiance_file(int rows) {
  std::string file = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y " + std::to_string(rows) + " +X 8\n";
  for (int y = 0; y < rows; ++y) file += bytes_of({2, 2, 0, 8, 136, 128, 136, 64, 136, 32, 136, 131});
  return file;
}

TEST(Png, ColorChunksChangeNothing) {
  for (const std::string& chunk :
       {""s, png_chunk("gAMA", big(45455)), png_chunk("gAMA", big(100000)), png_chunk("sRGB", "\0"s),
        png_chunk("iCCP", "profile\0\0"s + deflated("not a profile"))}) {
    EXPECT_EQ(samples_of(read("n.png", png_file(1, 8, 2, {128, 128, 255}, chunk))), (Samples{128, 128, 255}));
  }
}

TEST(Png, SixteenBitsSurvive) {
  const Image height = read("h.png", png_file(4, 16, 0, {0, 0, 0x12, 0x34, 0x12, 0x35, 0xFF, 0xFF}));
  EXPECT_EQ(samples_of(height), (Samples{0, 0x1234, 0x1235, 0xFFFF}));
  EXPECT_NEAR(height.at(2, 0, 0), 0.071122, 1e-6);
  EXPECT_NEAR(read("n.png", png_file(1, 16, 2, {0x80, 0, 0x80, 0, 0xFF, 0xFF})).at(0, 0, 0), 0.500008, 1e-6);
}

TEST(Png, APaletteTakesItsTransparency) {
  const std::string chunks =
      png_chunk("PLTE", bytes_of({255, 0, 0, 0, 255, 0, 0, 0, 255})) + png_chunk("tRNS", bytes_of({0, 128}));
  EXPECT_EQ(samples_of(read("p.png", png_file(3, 8, 3, {0, 1, 2}, chunks))),
            (Samples{255, 0, 0, 0, 0, 255, 0, 128, 0, 0, 255, 255}));
}

TEST(Png, AChangedByteIsRefused) {
  std::string file = png_file(4, 8, 0, {1, 2, 3, 4});
  file[45] ^= 1;
  EXPECT_TRUE(fails_with([&] { return read("a.png", file); }, {"a.png", "checksum"}));
}

TEST(Png, ShortSamplesAndAColorKeyAreWidened) {
  EXPECT_EQ(samples_of(read("a.png", png_file(4, 2, 0, {0b00'01'10'11}))), (Samples{0, 85, 170, 255}));
  EXPECT_EQ(samples_of(read("a.png", png_file(2, 8, 0, {7, 9}, png_chunk("tRNS", big(7, 2))))),
            (Samples{7, 0, 9, 255}));
}

TEST(Png, FaultsThatTouchNoTexelDoNotRefuseIt) {
  const std::string plain = png_file(2, 8, 0, {7, 9});
  const std::string header = plain.substr(0, 33);
  const std::string end = png_chunk("IEND", "");
  const std::string data = deflated(bytes_of({0, 7, 9}));
  const std::string text = png_chunk("tEXt", "a\0b"s);
  const std::string files[] = {
      png_file(2, 8, 0, {7, 9}, text.substr(0, text.size() - 4) + "oops"), png_file(2, 8, 0, {7, 9, 1, 2, 3}),
      header + png_chunk("IDAT", data.substr(0, 3)) + text + png_chunk("IDAT", data.substr(3)) + end,
      header + png_chunk("IDAT", data.substr(0, data.size() - 4) + "oops") + end, plain + "more"};
  for (const std::string& file : files)
    EXPECT_EQ(samples_of(read("a.png", file)), (Samples{7, 9})) << &file - files;
}

TEST(Png, AnIndexPastItsPaletteIsRefused) {
  EXPECT_TRUE(refused(png_file(1, 8, 3, {1}, png_chunk("PLTE", "abc")), "colour 1 of a palette of 1"));
}

TEST(Png, AnOrientationThatIsIgnoredIsSaid) {
  const std::string exif = "MM\0*"s + big(8) + big(1, 2) + big(274, 2) + big(3, 2) + big(1) + big(6 << 16);
  EXPECT_TRUE(notes(png_file(1, 8, 0, {7}, png_chunk("eXIf", exif)), "orientation of 6"));
}

TEST(Tga, EveryOriginAndCodingPutsRedAtTheTopLeft) {
  const Samples blue_green_red[2][2] = {{{0, 0, 255}, {0, 255, 0}}, {{255, 0, 0}, {255, 255, 255}}};
  for (int variant = 0; variant < 8; ++variant) {
    const int from_right = variant & 1;
    const int from_top = variant >> 1 & 1;
    const bool coded = variant >= 4;
    Samples data;
    for (int i = 0; i < 4; ++i) {
      if (coded) data.push_back(0x80);
      for (const int sample : blue_green_red[(i / 2) ^ from_top ^ 1][(i % 2) ^ from_right])
        data.push_back(sample);
    }
    EXPECT_EQ(samples_of(read("a.TGA", tga_file(coded ? 10 : 2, 2, 2, 24, (variant & 3) << 4, data))),
              (Samples{255, 0, 0, 0, 255, 0, 0, 0, 255, 255, 255, 255}))
        << variant;
  }
}

TEST(Tga, AZeroFourthByteIsAlphaOnlyIfDeclared) {
  EXPECT_EQ(samples_of(read("a.tga", tga_file(2, 1, 1, 32, 8, {3, 2, 1, 0}))), (Samples{1, 2, 3, 0}));
  EXPECT_EQ(samples_of(read("a.tga", tga_file(2, 1, 1, 32, 0, {3, 2, 1, 0}))), (Samples{1, 2, 3}));
}

TEST(Tga, AZeroFourthByteCountsWhereDataIsExpected) {
  EXPECT_EQ(samples_of(read("a.tga", tga_file(2, 1, 1, 32, 0, {3, 2, 1, 0}), AlphaUse::data)),
            (Samples{1, 2, 3, 0}));
}

TEST(Tga, TheExtensionAreaSaysWhatAlphaIs) {
  const auto with_attributes = [](int type) {
    const std::string image = tga_file(2, 1, 1, 32, 8, {10, 20, 40, 51});
    return samples_of(read("a.tga", image + little(495, 2) + std::string(492, '\0') + bytes_of({type}) +
                                        little(image.size()) + little(0) + "TRUEVISION-XFILE.\0"s));
  };
  EXPECT_EQ(with_attributes(1), (Samples{40, 20, 10}));
  EXPECT_EQ(with_attributes(3), (Samples{40, 20, 10, 51}));
  EXPECT_EQ(with_attributes(4), (Samples{200, 100, 50, 51}));
}

TEST(Tga, SixteenBitsMayHoldAlpha) {
  EXPECT_EQ(samples_of(read("a.tga", tga_file(2, 2, 1, 16, 1, {0, 0xFC, 31, 0}))),
            (Samples{255, 0, 0, 255, 0, 0, 255, 0}));
  EXPECT_EQ(samples_of(read("a.tga", tga_file(2, 1, 1, 16, 1, {31, 0}))), (Samples{0, 0, 255}));
}

TEST(Tga, APaletteMayStartAtAnyIndex) {
  const auto file = [](int index) {
    return tga_file(1, 1, 1, 8, 0, {3, 2, 1, 6, 5, 4, index})
        .replace(1, 7, bytes_of({1, 1, 10, 0, 2, 0, 24}));
  };
  EXPECT_EQ(samples_of(read("a.tga", file(11))), (Samples{4, 5, 6}));
  for (const int index : {9, 12})
    EXPECT_TRUE(fails_with([&] { return read("a.tga", file(index)); }, {"a.tga", "palette"}));
}

TEST(Radiance, FollowsItsAxesAndItsOlderRuns) {
  // Two columns of three, each from the bottom up.
  const std::string texels =
      bytes_of({128, 0, 0, 129, 1, 1, 1, 2, 128, 0, 0, 130, 128, 0, 0, 131, 1, 1, 1, 1});
  const Image image = read("a.hdr", "#?RADIANCE\n\n+X 2 +Y 3\n" + texels);
  ASSERT_EQ(std::pair(image.width(), image.height()), std::pair(2, 3));
  EXPECT_EQ((std::array{image.at(0, 0, 0), image.at(1, 0, 0), image.at(1, 2, 0)}),
            (std::array{1.F, 4.F, 2.F}));
}

TEST(Radiance, KeepsValuesAboveOne) {
  const Image image = read("sky.hdr", radiance_file(2));
  EXPECT_EQ(image.at(7, 1, 0), 4);
  EXPECT_EQ(image.at(7, 1, 2), 1);
}

TEST(Jpeg, IsKnownByItsContentAndMayHaveLongMetadata) {
  const Image grey = image_of(8, 8, 1, {77});
  EXPECT_EQ(read("misnamed.png", jpeg_file(grey, 3)), grey);
}

TEST(Jpeg, AdobesInvertedInksBecomeRgb) {
  EXPECT_EQ(texel_at(read("a.jpg", jpeg_file(image_of(8, 8, 4, {255, 100, 0, 51})))), (Samples{51, 20, 0}));
}

TEST(Webp, AlphaIsNotMultipliedIn) {
  const Image image = image_of(4, 4, 4, {200, 100, 50, 64});
  EXPECT_EQ(read("a.webp", webp_file(image)), image);
}

TEST(ImageWriter, EveryLayoutReadsBack) {
  for (int channels = 1; channels <= 4; ++channels) {
    for (const SampleType type : {SampleType::u8, SampleType::u16, SampleType::f32}) {
      const Image image = noise_image(37, 21, channels, 1, type);
      EXPECT_EQ(read("a", as_text(type == SampleType::f32 ? encode_exr(image) : encode_png(image))), image)
          << channels;
    }
  }
}

TEST(ImageReader, AFileCutShortIsRefusedByName) {
  const Image noise = noise_image(16, 16, 1);
  const std::pair<std::string, std::string> files[] = {
      {"a.png", std::string(as_text(encode_png(noise)))},
      {"a.exr", std::string(as_text(encode_exr(noise_image(8, 40, 3))))},
      {"a.jpg", jpeg_file(noise)},
      {"a.webp", webp_file(noise_image(8, 8, 4))},
      {"a.hdr", radiance_file(16)},
      {"raw.tga", tga_file(3, 16, 16, 8, 0, samples_of(noise))},
      {"coded.tga", tga_file(11, 16, 16, 8, 0, Samples(512, 0))}};
  for (const auto& file : files) {
    EXPECT_GT(read(file.first, file.second).width(), 0);
    for (size_t eighths = 0; eighths < 8; ++eighths) {
      const std::string cut = file.second.substr(0, file.second.size() * eighths / 8);
      EXPECT_TRUE(fails_with([&] { return read(file.first, cut); }, {file.first})) << file.first << eighths;
    }
  }
  EXPECT_TRUE(
      fails_with([] { return read_image(ImageSource("nowhere/a.png")); }, {"nowhere/a.png", "no such file"}));
}

TEST(ImageReader, ASizeThatCannotBeIsRefusedBeforeDecoding) {
  EXPECT_TRUE(
      fails_with([] { return read("a.png", png_file(16385, 8, 0, {0})); }, {"a.png", "16385x1", "16384"}));
  EXPECT_TRUE(fails_with([] { return read("a.png", png_file(16384, 8, 6, {0}, "", 16384)); }, {"truncated"}));
  EXPECT_TRUE(fails_with([] { return read("a.tga", tga_file(2, 16384, 16384, 32, 8, {0})); }, {"truncated"}));
}

TEST(ImageReader, ItNamesWhatItCannotRead) {
  EXPECT_TRUE(fails_with([] { return read("a.ktx2", "\xabKTX 20"); }, {"KTX is not supported"}));
  EXPECT_TRUE(fails_with([] { return read("a.png", "version https://git-lfs.github.com/spec/v1"); },
                         {"git lfs pull"}));
}

}  // namespace
}  // namespace weft::test
