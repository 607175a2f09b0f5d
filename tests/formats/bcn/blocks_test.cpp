#include <cmath>
#include <numeric>

#include "bench/generated.h"
#include "decoder/api/half_floats.h"
#include "formats/bcn/block_decoder.h"
#include "formats/bcn/half_floats.h"
#include "formats/dds/block_image.h"
#include "formats/dds/dds_file.h"
#include "material/channels.h"
#include "material/roles.h"
#include "quality/metrics.h"
#include "tests/support/transcoding.h"

namespace weft::test {
namespace {

constexpr std::array kSearches{bcn::kFastSearch, bcn::kThoroughSearch};

// With the image's own channels.
Image through_blocks(const Image& image, uint32_t format, const bcn::BlockSearch& search) {
  return swizzle(
      decode_block_image(encode_block_image(image, format, search), format, image.width(), image.height()),
      kChannelLetters.substr(0, image.channels()));
}

double pooled_psnr(const Image& source, const Image& decoded) {
  const std::vector<double> errors = mean_squared_errors(source, decoded);
  return psnr(std::accumulate(errors.begin(), errors.end(), 0.0) / source.channels());
}

// The leaves' colour, then their opacity.
Image leaves(int channels) {
  const Material material = generate_material(Generated::leaves, 48, 32);
  Image image(48, 32, channels, SampleType::u8);
  for (const Map& map : material.maps) {
    for (int c = 0; c < std::min(channels, 3) && has_role(map.channels, Role::color); ++c)
      copy_channel(map.levels[0], c, image, c);
    if (channels == 4 && has_role(map.channels, Role::opacity)) copy_channel(map.levels[0], 0, image, 3);
  }
  return image;
}

// A ratchet: raise the figures when an encoder improves.
TEST(Blocks, EachEncoderKeepsItsQuality) {
  struct Case {
    uint32_t format;
    int channels;
    std::array<double, 2> psnr;  // Fast, then thorough.
  };
  for (const Case& test : {Case{1, 3, {39.2, 40.0}},
                           {3, 4, {40.3, 41.1}},
                           {4, 1, {43.8, 45.1}},
                           {5, 2, {44.6, 45.8}},
                           {6, 3, {47.3, 48.8}},
                           {7, 3, {50.3, 51.5}},
                           {7, 4, {43.1, 44.6}}}) {
    const Image image = leaves(test.channels);
    for (size_t s = 0; s < kSearches.size(); ++s) {
      EXPECT_GT(pooled_psnr(image, through_blocks(image, test.format, kSearches[s])), test.psnr[s])
          << "BC" << test.format << ", " << test.channels << " channels, search " << s;
    }
  }
}

TEST(Blocks, AFlatColourIsExactOrAsNearAsTheFormatAllows) {
  Image image(64, 64, 4, SampleType::u8);
  for (int i = 0; i < 64 * 64; ++i) {
    const int block = i / 256 * 16 + i % 64 / 4;
    for (int c = 0; c < 4; ++c)
      image.set(i % 64, i / 64, c, static_cast<float>(block * (1 + 46 * c) % 256) / 255);
  }
  const Image color = swizzle(image, "RGB");
  for (const bcn::BlockSearch& search : kSearches) {
    EXPECT_EQ(through_blocks(image, 7, search), image);
    EXPECT_EQ(through_blocks(color, 7, search), color);
    EXPECT_EQ(through_blocks(swizzle(image, "RG"), 5, search), swizzle(image, "RG"));
    // BC1's endpoints alone would give 41.6 dB.
    EXPECT_GT(pooled_psnr(color, through_blocks(color, 1, search)), 49);
  }
}

TEST(Blocks, FastBc4HoldsEightNeighbouringLevelsExactly) {
  Image image(64, 64, 1, SampleType::u8);
  for (int i = 0; i < 64 * 64; ++i) {
    const int block = i / 256 * 16 + i % 64 / 4;
    image.set(i % 64, i / 64, 0,
              static_cast<float>(std::min(255, block + i * i / 7 % (1 + block % 8))) / 255);
  }
  EXPECT_EQ(through_blocks(image, 4, bcn::kFastSearch), image);
}

TEST(Blocks, OpaqueStaysOpaqueAndBc1CutsAtTheThreshold) {
  const Image cut_out = leaves(4);
  for (const bcn::BlockSearch& search : kSearches) {
    for (const uint32_t format : {1, 3, 7}) {
      const Image decoded = decode_block_image(encode_block_image(leaves(3), format, search), format, 48, 32);
      EXPECT_TRUE(every_texel(decoded, [](const float* texel) { return texel[3] == 1; })) << format;
    }
    const Image decoded = decode_block_image(encode_block_image(cut_out, 1, search, 51), 1, 48, 32);
    EXPECT_FALSE(is_constant(decoded, 3));
    EXPECT_EQ(flipped_share(cut_out, decoded, 3, 50.5F / 255), 0);
  }
}

TEST(Blocks, Bc6hHoldsEveryRangeToAFewPercent) {
  Image image(64, 8, 3, SampleType::f32);
  for (int i = 0; i < 64 * 8 * 3; ++i) {
    const int x = i / 3 % 64;
    const int y = i / 3 / 64;
    image.set(x, y, i % 3,
              std::exp2(0.4F * static_cast<float>(x - 28) + 0.05F * static_cast<float>(y + 3 * (i % 3))));
  }
  for (const bcn::BlockSearch& search : kSearches) {
    const Image decoded = through_blocks(image, 6, search);
    for (int i = 0; i < 64 * 8 * 3; ++i)
      ASSERT_NEAR(decoded.at(i / 3 % 64, i / 3 / 64, i % 3) / image.at(i / 3 % 64, i / 3 / 64, i % 3), 1,
                  0.08)
          << i;
  }
}

TEST(Blocks, EveryHalfFloatSurvivesAndTheRestAreClamped) {
  for (uint16_t bits = 0; bits < 0x7C00; ++bits) ASSERT_EQ(bcn::to_unsigned_half(bcn::from_half(bits)), bits);
  EXPECT_EQ(bcn::from_half(0x3C00), 1);
  EXPECT_EQ(bcn::from_half(0x8001), -0x1p-24F);
  EXPECT_EQ(bcn::to_unsigned_half(1e30F), 0x7BFF);
  EXPECT_EQ(bcn::to_unsigned_half(-2), 0);
}

TEST(Blocks, CodesBecomeTheHalvesOfTheirValues) {
  for (const container::StoredChannel channel :
       {container::StoredChannel{.curve = container::Curve::sinh, .offset = -1, .scale = 15, .knee = 0.25F},
        container::StoredChannel{.offset = -2, .scale = 50}}) {
    for (int first = 0; first < 65536 - 16 * 7; first += 199) {
      std::array<uint16_t, 16> halves{};
      for (int i = 0; i < 16; ++i) halves[i] = first + 7 * i;
      decoder::codes_to_halves(channel, halves);
      for (int i = 0; i < 16; ++i) {
        const float value = std::clamp(channel.value(first + 7 * i), 0.0F, 65504.0F);
        ASSERT_NEAR(bcn::from_half(halves[i]), value, value / 2000 + 1e-6) << first + 7 * i;
      }
    }
  }
}

TEST(Blocks, SignedChannelsSpanZeroToOne) {
  // Endpoints 127 and -128, which means -127; then indices 0, 1 and 2.
  const std::array<uint8_t, 8> block{0x7F, 0x80, 0b10'001'000};
  const bcn::BlockTexels texels = bcn::decode_block(4, true, block.data());
  EXPECT_EQ((std::array{texels[0][0], texels[1][0], texels[2][0]}), (std::array<uint16_t, 3>{255, 0, 219}));
}

TEST(Dds, ReadsWhatItWritesAndRefusesEveryTruncation) {
  const BlockTexture texture{7, true, false, 5, 3, 3, std::vector<uint8_t>(4 * 16, 9)};
  const std::vector<std::byte> file = encode_dds(texture);
  const BlockTexture read = parse_dds(file);
  EXPECT_EQ(
      std::tie(read.format, read.srgb, read.width, read.height, read.mips, read.blocks),
      std::tie(texture.format, texture.srgb, texture.width, texture.height, texture.mips, texture.blocks));
  for (size_t size = 0; size < file.size(); ++size)
    EXPECT_THROW(static_cast<void>(parse_dds(std::span(file).first(size))), std::runtime_error) << size;
  // The width's top byte, the mips, the cube flag and the format.
  for (const size_t offset : {19, 28, 113, 128}) {
    std::vector<std::byte> changed = file;
    changed[offset] = std::byte{0x1E};
    EXPECT_THROW(static_cast<void>(parse_dds(changed)), std::runtime_error) << offset;
  }
}

}  // namespace
}  // namespace weft::test
