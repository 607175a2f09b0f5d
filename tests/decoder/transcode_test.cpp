#include "formats/bcn/block_encoder.h"
#include "formats/container/blocks.h"
#include "formats/container/crc32c.h"
#include "tests/support/random_model.h"
#include "tests/support/transcoding.h"

namespace weft::test {
namespace {

std::vector<weft_target> supported_block_targets() {
  std::vector<weft_target> targets;
  for (const weft_target target :
       {WEFT_TARGET_SCALAR, WEFT_TARGET_AVX2, WEFT_TARGET_AVX512_VNNI, WEFT_TARGET_NEON}) {
    if (weft_target_supported(target) != 0) targets.push_back(target);
  }
  return targets;
}

// One plain map of noise.
std::vector<uint8_t> noise_file(int width, int height, const std::vector<container::StoredChannel>& channels,
                                uint8_t asked_format = 0) {
  container::Model model;
  model.width = width;
  model.height = height;
  model.maps.push({"map", static_cast<int>(channels.size()), container::SourceType::u8, 0, asked_format});
  for (const container::StoredChannel& channel : channels) model.channels.push(channel);
  model.tiers.push({0, model.mip_count(), container::kNoWeights, {}});
  std::vector<uint8_t> data(container::tier_layout(model, model.tiers[0]).size);
  std::generate(data.begin(), data.end(), std::mt19937(1));
  model.tiers[0].data = data;
  return container::write_model(model);
}

container::StoredChannel plain(weft_role role, bool srgb = false, uint16_t min_code = 0, float scale = 1) {
  return {static_cast<uint8_t>(role), srgb, container::Storage::plain, {}, min_code, 65535, 0, scale};
}

std::vector<uint8_t> with_kept(const std::vector<uint8_t>& file, uint16_t map,
                               const std::vector<uint8_t>& data) {
  const container::Section section{container::kBlocksTag, map, false, data};
  return container::append_sections(file, {&section, 1});
}

// The checksum is the same on x86 and Arm. It changes whenever the search does.
TEST(Transcode, EveryProcessorGivesTheSameBlocks) {
  for (const bcn::Lanes lanes : {bcn::Lanes::four, bcn::Lanes::eight, bcn::Lanes::sixteen}) {
    if (lanes > bcn::widest_lanes()) continue;
    std::mt19937 random(7);
    uint32_t checksum = 0;
    for (const weft_block_format format : kBlockFormats) {
      bcn::BlockBatch batch{{}, bcn::kBatchBlocks};
      for (int b = 0; b < batch.count; ++b) {
        const uint32_t limit = format == WEFT_BLOCK_BC6H ? 0x7BFF : 255;
        for (int c = 0; c < 4; ++c) {
          const uint32_t base = c == 3 && b % 2 == 0 ? limit : random() % limit;
          for (auto& texel : batch.samples[c])
            texel[b] = std::min<uint32_t>(limit, base + random() % (1 + (limit >> b % 9)));
        }
      }
      bcn::EncodedBatch blocks{};
      bcn::encode_blocks(lanes, format, bcn::kFastSearch, batch, blocks);
      for (const bcn::Block& block : blocks) checksum = container::crc32c(block, checksum);
    }
    EXPECT_EQ(checksum, 3268277007U) << (4 << static_cast<int>(lanes)) << " lanes";
  }
}

TEST(Transcode, TargetsAgreeAndOneCallEqualsSeveral) {
  for (uint32_t seed = 0; seed < 4; ++seed) {
    const std::vector<uint8_t> file = RandomModel(seed, seed == 2 ? 2 : 1).file();
    const OpenMaterial scalar = open_material(file, WEFT_TARGET_SCALAR);
    const weft_block_region region = all_blocks(scalar, seed / 3);
    std::vector<std::vector<uint8_t>> expected;
    expected.reserve(kBlockFormats.size());
    for (const weft_block_format format : kBlockFormats)
      expected.push_back(transcoded(scalar, texture_of(scalar, 0, format), region));
    for (const weft_target target : supported_block_targets()) {
      std::vector<std::vector<uint8_t>> blocks(expected.size());
      std::vector<weft_block_output> outputs;
      for (size_t f = 0; f < expected.size(); ++f) {
        blocks[f].resize(expected[f].size());
        outputs.push_back({texture_of(scalar, 0, kBlockFormats[f]), blocks[f].data(), 0, blocks[f].size()});
      }
      ASSERT_EQ(weft_transcode(open_material(file, target).get(), &region, outputs.data(), outputs.size()),
                WEFT_OK);
      EXPECT_EQ(blocks, expected) << "seed " << seed << ", " << weft_target_name(target);
    }
  }
}

// Checks a rectangle with padded rows against the same blocks of `whole`.
void expect_part(const OpenMaterial& material, const weft_block_region& part,
                 const std::vector<uint8_t>& whole) {
  const weft_texture texture = texture_of(material, 0);
  const auto bytes = [&](uint32_t width) {
    return weft_blocks_size(static_cast<weft_block_format>(texture.format), width, 1);
  };
  const size_t stride = bytes(part.width) + 5;
  const size_t rows = (part.height + 3) / 4;
  std::vector<uint8_t> expected(1 + rows * stride, 0xAB);
  std::vector<uint8_t> blocks = expected;
  for (size_t row = 0; row < rows; ++row) {
    const size_t from = (part.y / 4 + row) * bytes(all_blocks(material, part.mip).width) + bytes(part.x);
    std::copy_n(&whole[from], bytes(part.width), &expected[1 + row * stride]);
  }
  const weft_block_output output{texture, &blocks[1], stride, rows * stride - 5};
  ASSERT_EQ(weft_transcode(material.get(), &part, &output, 1), WEFT_OK);
  EXPECT_EQ(blocks, expected) << part.x << "," << part.y;
}

TEST(Transcode, ARectangleIsThatPartOfTheWhole) {
  const std::vector<uint8_t> file = noise_file(150, 23, std::vector(4, plain(WEFT_ROLE_COLOR)));
  const OpenMaterial material = open_material(file);
  const std::vector<uint8_t> whole = transcoded(material, texture_of(material, 0), all_blocks(material, 0));
  for (const weft_block_region& part :
       {weft_block_region{0, 8, 4, 142, 19}, {0, 148, 20, 2, 3}, {0, 12, 0, 44, 20}})
    expect_part(material, part, whole);
}

// The encoders on weft_decode's texels, with the last column and row repeated.
std::vector<uint8_t> encoded_texels(const OpenMaterial& material, uint32_t mip, uint32_t channel) {
  weft_region region = whole_mip(material, static_cast<int>(mip));
  region.first_channel = channel;
  region.channel_count = 1;
  const std::vector<uint8_t> texels = decode<uint8_t>(material, region);
  std::vector<uint8_t> blocks;
  for (uint32_t y = 0; y < region.height; y += 4) {
    for (uint32_t x = 0; x < region.width; x += 4) {
      bcn::BlockBatch batch{{}, 1};
      for (uint32_t i = 0; i < bcn::kBlockTexels; ++i)
        batch.samples[0][i][0] = texels[std::min(y + i / 4, region.height - 1) * region.width +
                                        std::min(x + i % 4, region.width - 1)];
      bcn::EncodedBatch encoded;
      bcn::encode_blocks(bcn::Lanes::four, WEFT_BLOCK_BC4, bcn::kFastSearch, batch, encoded);
      blocks.insert(blocks.end(), encoded[0].begin(), encoded[0].begin() + 8);
    }
  }
  return blocks;
}

TEST(Transcode, EncodesTheTexelsThatDecodingGives) {
  for (uint32_t seed = 0; seed < 16; ++seed) {
    const RandomModel random(seed, seed < 4 ? 1 : 2);
    const std::vector<uint8_t> file = random.file();
    const OpenMaterial material = open_material(file);
    for (int mip = 0; mip < random.model.mip_count(); ++mip) {
      for (const uint32_t channel : {0, random.model.channels.count - 1}) {
        ASSERT_EQ(transcoded(material, {WEFT_BLOCK_BC4, 0, {channel}}, all_blocks(material, mip)),
                  encoded_texels(material, mip, channel))
            << "seed " << seed << ", mip " << mip << ", channel " << channel;
      }
    }
  }
}

TEST(Transcode, PadsOnlyBlocks) {
  size_t bytes = 0;
  for (int mip = 0; mip < 6; ++mip)
    bytes += weft_blocks_size(WEFT_BLOCK_BC7, std::max(1, 37 >> mip), std::max(1, 21 >> mip));
  EXPECT_EQ(bytes, 84U * 16);
  EXPECT_EQ(container::block_count(37, 21), 84U);
  EXPECT_EQ(container::block_count(1, 7), 4U);
  EXPECT_EQ(weft_blocks_size(WEFT_BLOCK_DEFAULT, 4, 4), 0U);
  EXPECT_EQ(weft_blocks_size(WEFT_BLOCK_BC1, UINT32_MAX, 4), 0U);
}

TEST(Transcode, ABadRequestTouchesNoOutput) {
  const std::vector<uint8_t> file = noise_file(18, 8, {plain(WEFT_ROLE_HEIGHT)});
  const OpenMaterial material = open_material(file);
  std::vector<uint8_t> blocks(80, 0xAB);
  const weft_block_output good{texture_of(material, 0), blocks.data(), 0, blocks.size()};
  const weft_block_region whole{0, 0, 0, 18, 8};
  const auto status = [&](const weft_block_region& region, const weft_block_output& second) {
    const std::array outputs{good, second};
    return weft_transcode(material.get(), &region, outputs.data(), 2);
  };
  EXPECT_EQ(status({0, 2, 0, 16, 8}, good), WEFT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(status({0, 0, 0, 16, 6}, good), WEFT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(status({0, 0, 0, 20, 8}, good), WEFT_ERROR_OUT_OF_RANGE);
  EXPECT_EQ(status({0, 4, 0, UINT32_MAX - 3, 8}, good), WEFT_ERROR_OUT_OF_RANGE);
  EXPECT_EQ(status({5, 0, 0, 1, 1}, good), WEFT_ERROR_OUT_OF_RANGE);
  EXPECT_EQ(status(whole, {good.texture, blocks.data(), 0, 79}), WEFT_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(status(whole, {good.texture, blocks.data(), SIZE_MAX, 80}), WEFT_ERROR_BUFFER_TOO_SMALL);
  EXPECT_EQ(status(whole, {good.texture, blocks.data(), 39, 80}), WEFT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(status(whole, {good.texture, nullptr, 0, 80}), WEFT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(status(whole, {{2, 0, {}}, blocks.data(), 0, 80}), WEFT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(status(whole, {{WEFT_BLOCK_BC4, 0, {1}}, blocks.data(), 0, 80}), WEFT_ERROR_OUT_OF_RANGE);
  EXPECT_EQ(weft_transcode(nullptr, &whole, &good, 1), WEFT_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(status({0, 4, 4, 0, 0}, good), WEFT_OK);
  EXPECT_EQ(blocks, std::vector<uint8_t>(80, 0xAB));
}

TEST(Transcode, TheFormatComesFromTheRoleOrTheManifest) {
  using Fields = std::array<uint32_t, 6>;
  const auto fields = [](const std::vector<container::StoredChannel>& channels, uint8_t asked = 0) {
    return std::bit_cast<Fields>(texture_of(open_material(noise_file(1, 1, channels, asked)), 0));
  };
  const container::StoredChannel color = plain(WEFT_ROLE_COLOR, true);
  const container::StoredChannel normal = plain(WEFT_ROLE_NORMAL);
  EXPECT_EQ(fields({color, color, color}), (Fields{7, 1, 0, 1, 2, 255}));
  EXPECT_EQ(fields({color}), (Fields{7, 1, 0, 0, 0, 255}));
  EXPECT_EQ(fields({color, plain(WEFT_ROLE_OPACITY)}), (Fields{7, 1, 0, 0, 0, 1}));
  EXPECT_EQ(fields({color, color, color}, 1), (Fields{1, 1, 0, 1, 2, 255}));
  EXPECT_EQ(fields({color, color, color}, 2), (Fields{3, 1, 0, 1, 2, 255}));
  EXPECT_EQ(fields({normal, normal, plain(WEFT_ROLE_NORMAL, false, 33000)}), (Fields{5, 0, 0, 1, 254, 255}));
  EXPECT_EQ(fields({normal, normal, normal}), (Fields{7, 0, 0, 1, 2, 255})) << "object space needs its Z";
  EXPECT_EQ(fields({plain(WEFT_ROLE_ROUGHNESS)}), (Fields{4, 0, 0, 254, 254, 255}));
  EXPECT_EQ(fields(std::vector(3, plain(WEFT_ROLE_EMISSIVE, false, 0, 30))), (Fields{6, 0, 0, 1, 2, 255}));
}

TEST(Transcode, KeptBlocksAreHandedOutAsTheyAre) {
  std::vector<uint8_t> section(16 + 84 * 8);
  std::generate(section.begin() + 16, section.end(), std::mt19937(2));
  section[0] = WEFT_BLOCK_BC1;
  const std::vector<uint8_t> bare = noise_file(37, 21, {plain(WEFT_ROLE_OPACITY)});
  const std::vector<uint8_t> file = with_kept(bare, 0, section);
  const OpenMaterial material = open_material(file);
  EXPECT_EQ(weft_get_kept_format(material.get(), 0), WEFT_BLOCK_BC1);
  EXPECT_EQ(weft_get_kept_format(open_material(bare).get(), 0), WEFT_BLOCK_DEFAULT);
  expect_part(material, {0, 8, 4, 29, 8}, {section.begin() + 16, section.end()});
  expect_part(material, {1, 4, 4, 8, 6}, {section.begin() + 16 + 60 * 8, section.end()});
  const weft_texture other = texture_of(material, 0, WEFT_BLOCK_BC4);
  EXPECT_EQ(transcoded(material, other, all_blocks(material, 0)),
            transcoded(open_material(bare), other, all_blocks(material, 0)));
}

TEST(Transcode, KeptBlocksOfAWrongSizeOrFormatAreRefused) {
  const auto refusal = [](uint16_t map, uint8_t format, size_t size) {
    std::vector<uint8_t> section(size);
    section[0] = format;
    const std::vector<uint8_t> file = with_kept(noise_file(37, 21, {plain(WEFT_ROLE_OPACITY)}), map, section);
    weft_material* material = nullptr;
    weft_error error;
    EXPECT_EQ(weft_open(file.data(), file.size(), WEFT_TARGET_BEST, &material, &error), WEFT_ERROR_DAMAGED);
    return std::string(error.message);
  };
  EXPECT_EQ(refusal(0, 4, 16 + 83 * 8), "invalid: the BCn blocks of map 0 have the wrong size");
  EXPECT_EQ(refusal(0, 7, 16 + 84 * 8), "invalid: the BCn blocks of map 0 have the wrong size");
  EXPECT_EQ(refusal(0, 4, 1), "invalid: the BCn blocks of map 0 have the wrong size");
  EXPECT_EQ(refusal(0, 2, 16 + 84 * 16), "invalid: the BCn blocks of map 0 have an unknown format");
  EXPECT_EQ(refusal(1, 4, 16 + 84 * 8), "invalid: the BCn blocks of map 1 have no such map");
}

}  // namespace
}  // namespace weft::test
