#include "pipeline/decompress/decompress.h"

#include <random>

#include "formats/dds/block_image.h"
#include "formats/dds/dds_file.h"
#include "formats/image/image_reader.h"
#include "platform/outputs.h"
#include "tests/emulator/emulated_device.h"
#include "tests/support/encoding.h"
#include "tests/support/temp_folder.h"
#include "tests/support/transcoding.h"

namespace weft::test {
namespace {

namespace fs = std::filesystem;

class Decompress : public testing::Test {
 protected:
  fs::path save(const std::string& name, std::span<const std::byte> bytes) {
    Outputs outputs({});
    outputs.stage(folder_.path() / name, bytes, {});
    outputs.commit();
    return folder_.path() / name;
  }

  // Each of its maps asks for another format.
  DecompressRequest request_for_stones(const std::string& shape) {
    Material material = generate_material(Generated::stones, 37, 21);
    for (size_t m = 0; m < material.maps.size(); ++m)
      material.maps[m].block_format = std::array{"BC7", "BC6H", "BC1", "BC3", "BC4", "BC5"}.at(m);
    const std::vector<uint8_t> file = encoder::encode(material, quick(2, shape)).file;
    return {save("stones.weft", std::as_bytes(std::span(file))), folder_.path() / "out", {}, {}};
  }

  static std::vector<std::byte> bytes_of(const fs::path& file) { return read_whole_file(file, SIZE_MAX); }

  // Runs oiiotool on the files as they are, and checks every mip that it reads against our decoder.
  static void expect_openimageio_agrees(const std::vector<fs::path>& files) {
    const auto converted = [](const fs::path& file, int mip) {
      return file.string() + std::to_string(mip) + ".exr";
    };
    std::string command = WEFT_OIIOTOOL;
    for (const fs::path& file : files) {
      for (int mip = 0; mip < parse_dds(bytes_of(file)).mips; ++mip)
        command += " '" + file.string() + "' --selectmip " + std::to_string(mip) + " -d float -o '" +
                   converted(file, mip) + "'";
    }
    ASSERT_EQ(std::system(command.c_str()), 0);
    for (const fs::path& file : files) {
      const BlockTexture texture = parse_dds(bytes_of(file));
      // The older formats leave the rounding of their interpolated levels open.
      const float tolerance = texture.format == 6 ? 0 : texture.format == 7 ? 1e-6F : 1.01F / 255;
      for (int mip = 0; mip < texture.mips; ++mip) {
        const Image theirs = read_image(ImageSource(converted(file, mip)));
        const Image ours =
            decode_block_image(texture.level(mip), texture.format, mip_side(texture.width, mip),
                               mip_side(texture.height, mip), texture.is_signed);
        ASSERT_EQ(std::pair(theirs.width(), theirs.height()), std::pair(ours.width(), ours.height()));
        for (int i = 0; i < ours.width() * ours.height(); ++i) {
          const int x = i % ours.width();
          const int y = i / ours.width();
          for (int c = 0; c < theirs.channels(); ++c)
            ASSERT_NEAR(ours.at(x, y, c), theirs.at(x, y, c), tolerance)
                << file << ", mip " << mip << " at " << x << "," << y;
        }
      }
    }
  }

  TempFolder folder_;
};

TEST_F(Decompress, OpenImageIoReadsOurDdsFilesAsWeDo) {
  if (!fs::exists(WEFT_OIIOTOOL)) GTEST_SKIP() << "oiiotool is not installed";
  DecompressRequest request = request_for_stones("");
  request.format = OutputFormat::dds;
  // Version 2.4 refuses the sRGB formats, which differ only in the header.
  request.srgb_tags = false;
  const std::vector<fs::path> files = decompress(request).files;
  ASSERT_EQ(files.size(), 6U);
  expect_openimageio_agrees(files);
}

// A studio's files use modes and partitions that our encoders may never choose.
TEST_F(Decompress, OpenImageIoReadsRandomBlocksAsWeDo) {
  if (!fs::exists(WEFT_OIIOTOOL)) GTEST_SKIP() << "oiiotool is not installed";
  std::mt19937 random(3);
  std::vector<fs::path> files;
  for (uint32_t kind = 1; kind <= 8; ++kind) {
    BlockTexture texture{kind == 8 ? 6 : kind, false, kind == 8, 256, kind == 7 ? 256 : 32, 1, {}};
    texture.blocks.resize(texture.offset(1));
    std::generate(texture.blocks.begin(), texture.blocks.end(), std::ref(random));
    for (size_t at = 0; at < texture.blocks.size() && kind == 7; at += 16)
      texture.blocks[at] = static_cast<uint8_t>((texture.blocks[at] | 1) << at / 16 % 8);
    files.push_back(save(std::to_string(kind) + ".dds", encode_dds(texture)));
  }
  expect_openimageio_agrees(files);
}

using SlowDecompress = Decompress;

TEST_F(SlowDecompress, AnEmulatedGpuWritesTheSameFiles) {
  DecompressRequest request = request_for_stones("uniform-l-f4c3");
  const std::vector<fs::path> expected = decompress(request).files;
  const std::unique_ptr<gpu::Device> device = emulator::make_device("sm_89", {.optimisation = 0});
  request.device = device.get();
  request.folder += "-gpu";
  const std::vector<fs::path> files = decompress(request).files;
  ASSERT_EQ(files.size(), 36U);
  for (size_t f = 0; f < files.size(); ++f) EXPECT_EQ(bytes_of(files[f]), bytes_of(expected[f])) << files[f];
}

}  // namespace
}  // namespace weft::test
