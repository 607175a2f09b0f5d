// jpeglib.h needs FILE and size_t declared first.
#include <cstdio>

#include <jpeglib.h>
#include <webp/encode.h>

#include "formats/image/image_reader.h"
#include "formats/image/image_writer.h"
#include "tests/support/image_files.h"
#include "tests/support/temp_folder.h"

namespace weft::test {
namespace {

using namespace std::string_literals;

Image read(const std::string& name, std::string_view file) {
  const TempFolder folder;
  return read_image(ImageSource(folder.write(name, file)));
}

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
  state.input_components = 1;
  state.in_color_space = JCS_GRAYSCALE;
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

TEST(Radiance, KeepsValuesAboveOne) {
  const Image image = read("sky.hdr", radiance_file(2));
  EXPECT_EQ(image.at(7, 1, 0), 4);
  EXPECT_EQ(image.at(7, 1, 2), 1);
}

TEST(Jpeg, IsKnownByItsContentAndMayHaveLongMetadata) {
  const Image grey = image_of(8, 8, 1, {77});
  EXPECT_EQ(read("misnamed.png", jpeg_file(grey, 3)), grey);
}

TEST(Webp, AlphaIsNotMultipliedIn) {
  const Image image = image_of(4, 4, 4, {200, 100, 50, 64});
  EXPECT_EQ(read("a.webp", webp_file(image)), image);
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
  EXPECT_TRUE(fails_with([&] { return read("a.exr", file); }, {"a.exr", "damaged"}));
}

TEST(Exr, ChannelsAreFoundByName) {
  using Names = std::vector<std::string>;
  EXPECT_EQ(pick_channels(Names{"A", "B", "G", "R", "Z"}), (Samples{3, 2, 1, 0}));
  EXPECT_EQ(pick_channels(Names{"G", "R"}), (Samples{1, 0, -1}));
  EXPECT_EQ(pick_channels(Names{"n.X", "n.Y", "n.Z"}), (Samples{0, 1, 2}));
  EXPECT_EQ(pick_channels(Names{"height"}), Samples{0});
  EXPECT_EQ(unpicked_channels(Names{"Y", "Z"}), "the channels Z");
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

TEST(ImageReader, WithoutOpenImageIoItNamesWhatItCannotRead) {
  std::string dwaa(as_text(encode_exr(noise_image(4, 4, 1))));
  dwaa[dwaa.find("compression\0compression"s) + 28] = 8;
  EXPECT_TRUE(fails_with([&] { return read("a.exr", dwaa); }, {"a.exr", "DWAA", "OpenImageIO"}));
  EXPECT_TRUE(fails_with([] { return read("a.tif", "II*\0...."s); }, {"a.tif", "TIFF", "OpenImageIO"}));
  EXPECT_TRUE(fails_with([] { return read("a.ktx2", "\xabKTX 20"); }, {"KTX is not supported"}));
  EXPECT_TRUE(fails_with([] { return read("a.png", "version https://git-lfs.github.com/spec/v1"); },
                         {"git lfs pull"}));
}

}  // namespace
}  // namespace weft::test
